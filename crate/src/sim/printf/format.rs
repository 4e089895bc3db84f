//! C's conversions, and OpenCL's of vectors.

use crate::sim::memory::little_endian;

/// Of a width or a precision. C promises no more than 4095 characters for a conversion.
const MOST_DIGITS: usize = 4095;

pub struct Arguments<'a> {
    pub bytes: &'a [u8],
    /// Without these, each takes a multiple of 8 bytes.
    pub sizes: Option<&'a [usize]>,
}

impl<'a> Arguments<'a> {
    pub fn next(&mut self) -> Option<&'a [u8]> {
        let size = self.sizes.as_mut().map_or(Some(&8), |sizes| sizes.split_off_first())?;
        self.bytes.split_off(..*size)
    }

    pub fn string(&mut self) -> Option<&'a [u8]> {
        let padded = match self.sizes {
            Some(_) => self.next()?,
            None => self.bytes.split_off(..(self.bytes.iter().position(|&byte| byte == 0)? + 1).next_multiple_of(8))?,
        };
        padded.split(|&byte| byte == 0).next()
    }
}

struct Conversion<'a> {
    flags: &'a [u8],
    is_left_aligned: bool,
    width: usize,
    precision: Option<usize>,
    /// Of a vector.
    elements: Option<usize>,
    /// Of an integer.
    bits: u32,
    letter: u8,
}

/// A conversion that is unknown, or that has no argument, is printed as it stands.
pub fn print(mut format: &[u8], mut arguments: Arguments, out: &mut Vec<u8>) {
    while let Some(&byte) = format.split_off_first() {
        let mut rest = format;
        if byte == b'%'
            && Conversion::read(&mut rest, &mut arguments).and_then(|it| it.print(&mut arguments, out)).is_some()
        {
            format = rest;
        } else {
            out.push(byte);
        }
    }
}

fn take<'a>(format: &mut &'a [u8], allowed: &[u8]) -> &'a [u8] {
    let taken;
    (taken, *format) = format.split_at(format.iter().take_while(|byte| allowed.contains(byte)).count());
    taken
}

impl<'a> Conversion<'a> {
    fn read(format: &mut &'a [u8], arguments: &mut Arguments) -> Option<Self> {
        let mut number = |format: &mut &[u8]| match take(format, b"*") {
            [] => Some(str::from_utf8(take(format, b"0123456789")).ok()?.parse().unwrap_or(0)),
            _ => Some(little_endian(arguments.next()?) as i32),
        };
        let limited = |number: i32| (number.unsigned_abs() as usize).min(MOST_DIGITS);
        let (flags, width) = (take(format, b"-+ #0"), number(format)?);
        let precision = if take(format, b".").is_empty() { -1 } else { number(format)? };
        let elements = if take(format, b"v").is_empty() { None } else { Some(limited(number(format)?)) };
        let bits = match take(format, b"hljztL") {
            b"hh" => 8,
            b"h" => 16,
            b"" | b"hl" => 32,
            _ => 64,
        };
        Some(Self {
            flags,
            is_left_aligned: flags.contains(&b'-') || width < 0,
            width: limited(width),
            precision: (precision >= 0).then(|| limited(precision)),
            elements,
            bits,
            letter: *format.split_off_first()?,
        })
    }

    fn print(&self, arguments: &mut Arguments, out: &mut Vec<u8>) -> Option<()> {
        match self.letter {
            b'%' => out.push(b'%'),
            b'c' => self.pad("", arguments.next()?.get(..1)?, false, out),
            b's' => {
                let text = arguments.string()?;
                self.pad("", &text[..self.precision.unwrap_or(usize::MAX).min(text.len())], false, out);
            }
            letter if b"diouxXpfFeEgGaA".contains(&letter) => {
                let (bytes, count) = (arguments.next()?, self.elements.unwrap_or(1));
                // Three elements take the room of four.
                let size = Some(bytes.len() / count.next_power_of_two()).filter(|size| (1..=8).contains(size))?;
                for (index, element) in bytes.chunks(size).take(count).enumerate() {
                    if index > 0 {
                        out.push(b',');
                    }
                    self.number(little_endian(element), size, out);
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn number(&self, bits: u64, size: usize, out: &mut Vec<u8>) {
        if b"diouxXp".contains(&self.letter) {
            return self.integer(bits, out);
        }
        let value = match size {
            2 => half::f16::from_bits(bits as u16).to_f64(),
            4 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        };
        let (sign, magnitude) = (self.sign(value.is_sign_negative()), value.abs());
        let (base, digits) = match self.letter.to_ascii_lowercase() {
            _ if !value.is_finite() => ("", magnitude.to_string().to_lowercase()),
            b'a' => ("0x", self.hexadecimal(magnitude)),
            b'e' => ("", self.scientific(magnitude, self.precision.unwrap_or(6))),
            b'f' => ("", self.fixed(magnitude, self.precision.unwrap_or(6))),
            _ => ("", self.shortest(magnitude)),
        };
        self.pad(&self.cased(format!("{sign}{base}")), self.cased(digits).as_bytes(), value.is_finite(), out);
    }

    fn integer(&self, bits: u64, out: &mut Vec<u8>) {
        let width = if self.letter == b'p' { 64 } else { self.bits };
        let at_top = bits << (64 - width);
        let (signed, unsigned) = (at_top as i64 >> (64 - width), at_top >> (64 - width));
        let (prefix, digits) = match self.letter {
            b'd' | b'i' => (self.sign(signed < 0), signed.unsigned_abs().to_string()),
            b'u' => ("", unsigned.to_string()),
            b'o' => ("", format!("{unsigned:o}")),
            b'p' if unsigned == 0 => ("", "(nil)".into()),
            _ if self.letter == b'p' || (self.is_alternative() && unsigned != 0) => ("0x", format!("{unsigned:x}")),
            _ => ("", format!("{unsigned:x}")),
        };
        let least = self.precision.unwrap_or(1);
        let mut digits = format!("{:0>least$}", digits.trim_start_matches('0'));
        if self.letter == b'o' && self.is_alternative() && !digits.starts_with('0') {
            digits.insert(0, '0');
        }
        self.pad(&self.cased(prefix.into()), self.cased(digits).as_bytes(), self.precision.is_none(), out);
    }

    fn fixed(&self, value: f64, precision: usize) -> String {
        format!("{value:.precision$}{}", self.lone_point(precision))
    }

    fn scientific(&self, value: f64, precision: usize) -> String {
        let (digits, exponent) = digits_and_exponent(value, precision);
        format!("{digits}{}e{exponent:+03}", self.lone_point(precision))
    }

    /// `%g`, whose precision counts all digits.
    fn shortest(&self, value: f64) -> String {
        let after_first = self.precision.unwrap_or(6).max(1) - 1;
        let text = match digits_and_exponent(value, after_first).1 {
            exponent if (-4..=after_first as i32).contains(&exponent) => {
                self.fixed(value, (after_first as i32 - exponent) as usize)
            }
            _ => self.scientific(value, after_first),
        };
        let (digits, exponent) = text.split_at(text.find('e').unwrap_or(text.len()));
        if self.is_alternative() || !digits.contains('.') {
            return text;
        }
        format!("{}{exponent}", digits.trim_end_matches('0').trim_end_matches('.'))
    }

    fn hexadecimal(&self, value: f64) -> String {
        const FRACTION_DIGITS: usize = 13;
        let (biased, fraction) = (value.to_bits() >> 52, value.to_bits() & ((1 << 52) - 1));
        let exponent = if value == 0.0 { 0 } else { biased.max(1) as i64 - 1023 };
        let precision =
            self.precision.unwrap_or(FRACTION_DIGITS.saturating_sub(fraction.trailing_zeros() as usize / 4));
        let kept = precision.min(FRACTION_DIGITS);
        let whole = (fraction | biased.min(1) << 52) as f64 / (1u64 << (4 * (FRACTION_DIGITS - kept))) as f64;
        let digits = format!("{:01$x}", whole.round_ties_even() as u64, kept + 1);
        let point = if precision > 0 { "." } else { self.lone_point(0) };
        format!("{}{point}{:0<precision$}p{exponent:+}", &digits[..1], &digits[1..])
    }

    fn is_alternative(&self) -> bool {
        self.flags.contains(&b'#')
    }

    fn lone_point(&self, precision: usize) -> &'static str {
        if precision == 0 && self.is_alternative() { "." } else { "" }
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        match () {
            _ if is_negative => "-",
            _ if self.flags.contains(&b'+') => "+",
            _ if self.flags.contains(&b' ') => " ",
            _ => "",
        }
    }

    fn cased(&self, text: String) -> String {
        if self.letter.is_ascii_uppercase() { text.to_ascii_uppercase() } else { text }
    }

    fn pad(&self, prefix: &str, body: &[u8], may_have_zeros: bool, out: &mut Vec<u8>) {
        let room = self.width.saturating_sub(prefix.len() + body.len());
        let (before, zeros, after) = match () {
            _ if self.is_left_aligned => (0, 0, room),
            _ if may_have_zeros && self.flags.contains(&b'0') => (0, room, 0),
            _ => (room, 0, 0),
        };
        out.extend([&b" ".repeat(before), prefix.as_bytes(), &b"0".repeat(zeros), body, &b" ".repeat(after)].concat());
    }
}

fn digits_and_exponent(value: f64, precision: usize) -> (String, i32) {
    let text = format!("{value:.precision$e}");
    let (digits, exponent) = text.split_once('e').expect("the number is finite");
    (digits.into(), exponent.parse().expect("Rust wrote it"))
}
