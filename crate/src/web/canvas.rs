//! What the pictures share: the viewport, the palette, and a few strokes.

use wasm_bindgen::JsValue;
pub use web_sys::OffscreenCanvasRenderingContext2d as Context;

use crate::views::inputs;

pub type Drawn = Result<(), JsValue>;

inputs! {
    /// Lengths are CSS pixels. A picture is fitted to the canvas, magnified about its centre, and then moved.
    pub struct Viewport {
        pub width: f64,
        pub height: f64,
        /// Device pixels to one CSS pixel.
        pub density: f64,
        pub zoom: f64,
        pub x: f64,
        pub y: f64,
        pub dark: bool,
    }
}

/// These match the page's own colours, in www/src/ui/styles.ts.
pub struct Theme {
    pub surface: &'static str,
    pub line: &'static str,
    pub text: &'static str,
    pub muted: &'static str,
    pub accent: &'static str,
    pub warn: &'static str,
}

const LIGHT: Theme = Theme {
    surface: "#ffffff",
    line: "#dfe3e8",
    text: "#1c2430",
    muted: "#566173",
    accent: "#1a5fa8",
    warn: "#9a4200",
};
const DARK: Theme = Theme {
    surface: "#181c23",
    line: "#2c333f",
    text: "#dde3ec",
    muted: "#9ba7b9",
    accent: "#7db7f2",
    warn: "#f5ad7a",
};

/// Paul Tol's "light" scheme, made to stay distinct under colour blindness and to carry dark labels.
pub const PALETTE: [&str; 8] = ["#77aadd", "#ee8866", "#eedd88", "#44bb99", "#ffaabb", "#99ddff", "#bbcc33", "#aaaa00"];
pub const ON_PALETTE: &str = LIGHT.text;

/// Of a monospace character, as a share of the font's size.
const CHARACTER_WIDTH: f64 = 0.61;

impl Viewport {
    pub fn theme(&self) -> &'static Theme {
        if self.dark { &DARK } else { &LIGHT }
    }

    /// Clears the canvas, and makes its unit a CSS pixel.
    pub fn begin(&self, context: &Context) -> Drawn {
        context.set_transform(self.density, 0.0, 0.0, self.density, 0.0, 0.0)?;
        context.set_fill_style_str(self.theme().surface);
        context.fill_rect(0.0, 0.0, self.width + 1.0, self.height + 1.0);
        context.set_text_baseline("middle");
        Ok(())
    }
}

/// Prepares for labels of one look.
pub fn set_type(context: &Context, size: u32, colour: &str, align: &str) {
    context.set_font(&format!("{size}px ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace"));
    context.set_fill_style_str(colour);
    context.set_text_align(align);
}

/// As much of the text as fits the width, or nothing if too little does.
pub fn shorten(text: String, size: u32, width: f64) -> Option<String> {
    let room = (width / (f64::from(size) * CHARACTER_WIDTH)) as usize;
    match text.chars().count() {
        length if length <= room => Some(text),
        _ if room < 4 => None,
        _ => Some(text.chars().take(room - 1).chain(['…']).collect()),
    }
}

pub fn line(context: &Context, from: (f64, f64), to: (f64, f64)) {
    context.move_to(from.0, from.1);
    context.line_to(to.0, to.1);
}

/// Strokes the lines that `trace` adds to the path.
pub fn stroke(context: &Context, colour: &str, width: f64, alpha: f64, trace: &mut dyn FnMut()) {
    context.begin_path();
    trace();
    context.set_stroke_style_str(colour);
    context.set_line_width(width);
    context.set_global_alpha(alpha);
    context.stroke();
    context.set_global_alpha(1.0);
}
