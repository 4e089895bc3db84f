//! The headers' other functions, against what their vendors document, worked out here.

use half::{bf16, f16};

use super::{compiled, launch, longs, longs_of};
use crate::support::gpu;

const THREADS: usize = 128;

/// What the work-item with this index sees. Its own `x` and `y` are the low and the high half of its input.
#[derive(Clone, Copy)]
struct Item<'a> {
    i: usize,
    x: u32,
    y: u32,
    inputs: &'a [u64],
    warp: usize,
}

impl Item<'_> {
    /// Below 128, in eighths.
    fn f(self) -> f32 {
        (self.x as i32 >> 21) as f32 / 8.0
    }

    fn g(self) -> f32 {
        (self.y as i32 >> 21) as f32 / 8.0
    }

    fn x_of(self, index: usize) -> u64 {
        self.inputs[index] & 0xffff_ffff
    }

    /// The `x` of each lane in its group of so many.
    fn group(self, width: usize) -> impl Iterator<Item = u64> {
        (0..width).map(move |lane| self.x_of(self.i / width * width + lane))
    }

    fn odd_lanes(self, width: usize) -> u64 {
        self.group(width).zip(0..).map(|(x, lane)| (x & 1) << lane).sum()
    }
}

type Case = (&'static str, fn(Item) -> u64);

fn int(value: i32) -> u64 {
    value as u64
}

fn real(value: f32) -> u64 {
    value.to_bits().into()
}

/// `kernel` has `BODY` where the expressions go.
fn check(file: &str, options: &str, warp: usize, kernel: &str, cases: &[Case]) {
    let stores = cases.iter().enumerate().map(|(row, (text, _))| format!("  out[{row} * {THREADS} + i] = {text};\n"));
    let module = compiled(file, &kernel.replace("BODY", &stores.collect::<String>()), options);
    let mut random = fastrand::Rng::with_seed(7);
    let edges = [0, 1, 0x7fff_ffff, 0x8000_0000, 0xffff_ffff];
    let mut inputs: Vec<u64> = edges.into_iter().flat_map(|x| edges.map(|y| x | y << 32)).collect();
    inputs.resize_with(THREADS, || random.u64(..));
    let args = vec![longs(inputs.iter().copied()), longs(vec![0; THREADS * cases.len()])];
    let results = longs_of(&launch(&module, "k", 1, THREADS as u32, args), 1);
    for ((text, expected), results) in cases.iter().zip(results.chunks(THREADS)) {
        for (i, (&result, &input)) in results.iter().zip(&inputs).enumerate() {
            let item = Item { i, x: input as u32, y: (input >> 32) as u32, inputs: &inputs, warp };
            assert_eq!(result, expected(item), "{text} in work-item {i}, for {input:#x}");
        }
    }
}

const HIP: &str = r#"
#include <hip/hip_fp16.h>
#include <hip/hip_bf16.h>
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
#define real __float_as_uint
// What a location that held `start` holds after the whole block has applied `update` to it.
#define AFTER(T, start, update) ({ __shared__ T room[2]; T& at = room[gridDim.y]; if (i == 0) at = start; __syncthreads(); update; __syncthreads(); at; })
extern "C" __global__ void k(const unsigned long* in, unsigned long* out) {
  unsigned i = threadIdx.x, x = in[i], y = in[i] >> 32;
  float f = (int(x) >> 21) / 8.f, g = (int(y) >> 21) / 8.f;
  auto tile = cg::tiled_partition<16>(cg::this_thread_block());
  decltype(__activemask()) all = -1;
BODY}"#;

const WARPS: &[Case] = &[
    ("warpSize", |t| t.warp as u64),
    ("__lane_id() + 100 * __popcll(__lanemask_lt())", |t| 101 * (t.i % t.warp) as u64),
    ("cg::tiled_partition<32>(cg::this_thread_block()).ballot(x & 1)", |t| t.odd_lanes(32)),
    ("__shfl_sync(all, in[i], 3)", |t| t.inputs[t.i / t.warp * t.warp + 3]),
    ("__shfl(x, 19, 8)", |t| t.x_of(t.i / 8 * 8 + 3)),
    ("__shfl_up_sync(all, x, 5)", |t| t.x_of(if t.i % t.warp < 5 { t.i } else { t.i - 5 })),
    ("__shfl_down_sync(all, x, 5)", |t| t.x_of(if t.i % t.warp + 5 >= t.warp { t.i } else { t.i + 5 })),
    ("__shfl_down(x, 3, 16)", |t| t.x_of(if t.i % 16 > 12 { t.i } else { t.i + 3 })),
    ("__shfl_xor_sync(all, x, 17)", |t| t.x_of(t.i ^ 17)),
    ("__shfl_xor(x, 8, 8)", |t| t.x_of(t.i & !8)),
    ("__shfl_xor((unsigned char)x, 1)", |t| t.x_of(t.i ^ 1) & 255),
    ("__ballot_sync(all, x & 1)", |t| t.odd_lanes(t.warp)),
    ("__any_sync(all, i == 40) + 2 * __all_sync(all, i != 70)", |t| {
        u64::from(t.i / t.warp == 40 / t.warp) + 2 * u64::from(t.i / t.warp != 70 / t.warp)
    }),
    ("__match_any_sync(all, x & 3)", |t| {
        t.group(t.warp).zip(0..).map(|(x, at)| u64::from(x & 3 == t.x_of(t.i) & 3) << at).sum()
    }),
    ("__reduce_add_sync(all, x)", |t| t.group(t.warp).sum::<u64>() & 0xffff_ffff),
    ("i % 4 ? 0 : __reduce_max_sync(__activemask(), x)", |t| {
        if t.i % 4 > 0 { 0 } else { t.group(t.warp).step_by(4).max().unwrap() }
    }),
    ("cg::reduce(tile, x / 16, cg::plus<unsigned>())", |t| t.group(16).map(|x| x / 16).sum()),
    ("tile.ballot(x & 1) << 16 | tile.meta_group_rank() << 8 | tile.thread_rank()", |t| {
        t.odd_lanes(16) << 16 | (t.i as u64 / 16) << 8 | (t.i as u64 % 16)
    }),
];

#[test]
#[ignore = "needs clang"]
fn a_warp_is_a_wave_in_hip_and_has_32_lanes_in_cuda() {
    check("k.hip", "", gpu().wave_size(), HIP, WARPS);
    check("k.cu", "", 32, &HIP.replace("hip/hip_", "cuda_"), WARPS);
}

#[test]
#[ignore = "needs clang"]
fn hip() {
    fn half(value: f32) -> f32 {
        f16::from_f32(value).to_f32()
    }
    fn bfloat(value: f32) -> f32 {
        bf16::from_f32(value).to_f32()
    }
    let cases: &[Case] = &[
        ("blockDim.x * 1000 + gridDim.x * 100 + dim3(blockDim).z", |_| 128_101),
        ("__syncthreads_count(x & 1)", |t| t.group(THREADS).map(|x| x & 1).sum()),
        ("__syncthreads_or(i == 99) + 2 * __syncthreads_and(i != 99)", |_| 1),
        ("AFTER(unsigned, 5, atomicSub(&at, x))", |t| 5u64.wrapping_sub(t.group(THREADS).sum()) & 0xffff_ffff),
        ("AFTER(int, 0, atomicMin(&at, x | 1))", |_| int(i32::MIN + 1)),
        ("AFTER(unsigned long long, 0, atomicXor(&at, in[i]))", |t| t.inputs.iter().fold(0, |a, b| a ^ b)),
        ("AFTER(unsigned, 0, atomicInc(&at, 9))", |_| 8),
        ("AFTER(unsigned, 0, atomicDec(&at, 9))", |_| 2),
        ("AFTER(int, 7, atomicCAS(&at, i == 7 ? 7 : -1, 1000))", |_| 1000),
        ("AFTER(float, 0, atomicAdd(&at, i))", |_| 127 * 64),
        ("AFTER(double, 0, atomicMax(&at, i))", |_| 127),
        ("(float)AFTER(__half, 0, atomicAdd(&at, __half(i % 2)))", |_| 64),
        ("__popc(x) + 100 * __clz(x) + 10000 * __ffs(x)", |t| {
            (t.x.count_ones() + 100 * t.x.leading_zeros() + 10000 * ((t.x.trailing_zeros() + 1) % 33)).into()
        }),
        ("__brevll(in[i])", |t| t.inputs[t.i].reverse_bits()),
        ("__mul24(x, y)", |t| int(((t.x as i32) << 8 >> 8).wrapping_mul((t.y as i32) << 8 >> 8))),
        ("__mulhi(x, y)", |t| ((i64::from(t.x as i32) * i64::from(t.y as i32)) >> 32) as u64),
        ("__umul64hi(in[i], ~in[i])", |t| ((u128::from(t.inputs[t.i]) * u128::from(!t.inputs[t.i])) >> 64) as u64),
        ("__rhadd(x, y)", |t| ((i64::from(t.x as i32) + i64::from(t.y as i32) + 1) >> 1) as u64),
        ("__sad(x, y, 0)", |t| (t.x as i32).abs_diff(t.y as i32).into()),
        ("__funnelshift_l(x, y, i)", |t| (t.inputs[t.i] << (t.i % 32)) >> 32),
        ("__byte_perm(x, y, 0x0572)", |t| {
            u32::from_le_bytes([2, 7, 5, 0].map(|at| t.inputs[t.i].to_le_bytes()[at])).into()
        }),
        ("__dp4a(int(x), int(y), 1)", |t| {
            int(1
                + (0..4).map(|at| i32::from((t.x >> (8 * at)) as i8) * i32::from((t.y >> (8 * at)) as i8)).sum::<i32>())
        }),
        ("min(int(x), int(y))", |t| int((t.x as i32).min(t.y as i32))),
        ("std::max(x, y) - max(x, y) + umin(x, y)", |t| t.x.min(t.y).into()),
        ("real(max(f, 2))", |t| real(t.f().max(2.0))),
        ("__float2int_rn(f)", |t| int(t.f().round_ties_even() as i32)),
        ("__float2uint_rd(__uint_as_float(x))", |t| (f32::from_bits(t.x).floor() as u32).into()),
        ("__float2ll_rz(__uint_as_float(x))", |t| f32::from_bits(t.x) as i64 as u64),
        ("real(__fadd_rn(__fmul_rn(f, 0.1f), g))", |t| real(t.f() * 0.1 + t.g())),
        ("real(std::nextafter(f, g))", |t| real(libm::nextafterf(t.f(), t.g()))),
        ("({ int power; real(frexpf(f, &power)) + power; })", |t| {
            let (mantissa, power) = libm::frexpf(t.f());
            mantissa.to_bits().wrapping_add_signed(power).into()
        }),
        ("std::isnan(__uint_as_float(x)) + 2 * signbit(f)", |t| {
            u64::from(f32::from_bits(t.x).is_nan()) + 2 * u64::from(t.f() < 0.0)
        }),
        ("pow(i % 10, 3) + powf(i % 4, i % 5)", |t| (t.i as u64 % 10).pow(3) + (t.i as u64 % 4).pow(t.i as u32 % 5)),
        ("(make_uint4(1, 2, x, y) * 3 - uint4(y)).z", |t| t.x.wrapping_mul(3).wrapping_sub(t.y).into()),
        ("sizeof(float3) * 100 + alignof(float4) + alignof(char2)", |_| 1218),
        ("real(__half(f) * __float2half(g) + __half(3))", |t| real(half(half(t.f() * t.g()) + 3.0))),
        ("real(__high2float(__hfma2({1, f}, {1, g}, __float2half2_rn(3))))", |t| real(half(t.f() * t.g() + 3.0))),
        ("__hlt(__half(f), g) + 2 * (__half(f) >= __half(g))", |t| if t.f() < t.g() { 1 } else { 2 }),
        ("real(__bfloat162float(__hsub(__float2bfloat16(f), __hip_bfloat16(g))))", |t| {
            real(bfloat(bfloat(t.f()) - bfloat(t.g())))
        }),
    ];
    check("k.hip", "-ffp-contract=on", gpu().wave_size(), HIP, cases);
}

#[test]
#[ignore = "needs clang"]
fn opencl() {
    let kernel = "
#define real as_uint
#define AFTER(update) ({ if (i == 0) at = 5; barrier(CLK_LOCAL_MEM_FENCE); update; barrier(CLK_LOCAL_MEM_FENCE); \
                         uint seen = at; barrier(CLK_LOCAL_MEM_FENCE); seen; })
kernel void k(global const ulong* in, global ulong* out) {
  local uint at;
  local ulong copy[128];
  uint i = get_global_id(0), x = in[i], y = in[i] >> 32;
  float f = ((int)x >> 21) / 8.f, g = ((int)y >> 21) / 8.f;
  event_t copied = async_work_group_copy(copy, in, 128, 0);
  wait_group_events(1, &copied);
BODY}";
    let cases: &[Case] = &[
        ("copy[127 - i]", |t| t.inputs[127 - t.i]),
        ("AFTER(atomic_sub(&at, x))", |t| 5u64.wrapping_sub(t.group(THREADS).sum()) & 0xffff_ffff),
        ("AFTER(atomic_inc(&at))", |_| 133),
        ("AFTER(atomic_cmpxchg(&at, i == 5 ? 5 : 0, 1000))", |_| 1000),
        ("sub_group_reduce_add(x)", |t| t.group(t.warp).sum::<u64>() & 0xffff_ffff),
        ("sub_group_scan_exclusive_add((ulong)x)", |t| t.group(t.warp).take(t.i % t.warp).sum()),
        ("sub_group_broadcast(in[i], 9)", |t| t.inputs[t.i / t.warp * t.warp + 9]),
        ("get_sub_group_id() * 1000 + get_sub_group_local_id()", |t| (t.i / t.warp * 1000 + t.i % t.warp) as u64),
        ("get_num_sub_groups() * 1000 + get_sub_group_size()", |t| (THREADS / t.warp * 1000 + t.warp) as u64),
        ("sub_group_any(i == 40)", |t| u64::from(t.i / t.warp == 40 / t.warp)),
        ("abs((int)x)", |t| (t.x as i32).unsigned_abs().into()),
        ("abs_diff((char)x, (char)y)", |t| (t.x as i8).abs_diff(t.y as i8).into()),
        ("clz((short)x) + 100 * ctz((uchar)x) + 10000 * popcount((char)y)", |t| {
            ((t.x as u16).leading_zeros() + 100 * (t.x as u8).trailing_zeros() + 10000 * (t.y as u8).count_ones())
                .into()
        }),
        ("add_sat((int2)(1, x), (int2)(2, y)).y", |t| int((t.x as i32).saturating_add(t.y as i32))),
        ("sub_sat(x, y)", |t| t.x.saturating_sub(t.y).into()),
        ("sub_sat((long)in[i], (long)in[127 - i])", |t| {
            (t.inputs[t.i] as i64).saturating_sub(t.inputs[127 - t.i] as i64) as u64
        }),
        ("mad_sat((ushort)x, (ushort)(y & 3), (ushort)9)", |t| {
            (t.x as u16).saturating_mul(t.y as u16 & 3).saturating_add(9).into()
        }),
        ("mul_hi((long)in[i], -77l)", |t| ((i128::from(t.inputs[t.i] as i64) * -77) >> 64) as u64),
        ("hadd(x, y)", |t| (u64::from(t.x) + u64::from(t.y)) / 2),
        ("rotate((uchar)x, (uchar)y)", |t| (t.x as u8).rotate_left(t.y % 8).into()),
        ("rotate(in[i], (ulong)i)", |t| t.inputs[t.i].rotate_left(t.i as u32)),
        ("upsample((int)y, x)", |t| t.inputs[t.i]),
        ("clamp((int4)x, -5, 1 << 30).w", |t| int((t.x as i32).clamp(-5, 1 << 30))),
        ("bitselect(x, y, 0xff00u)", |t| (t.x & !0xff00 | t.y & 0xff00).into()),
        ("select(1, 2, x & 1) + select((uint2)0, (uint2)4, (uint2)x).y", |t| (1 + (t.x & 1) + 4 * (t.x >> 31)).into()),
        ("any((int2)(x, y)) + 2 * all((int2)(x, y))", |t| (((t.x | t.y) >> 31) + 2 * ((t.x & t.y) >> 31)).into()),
        ("convert_uchar4_sat((int4)((int)x >> 22)).z", |t| (t.x as i32 >> 22).clamp(0, 255) as u64),
        ("convert_int_sat(x)", |t| t.x.min(i32::MAX as u32).into()),
        ("convert_ushort_sat((long)in[i])", |t| (t.inputs[t.i] as i64).clamp(0, 65535) as u64),
        ("convert_char_sat_rtp(f * 2)", |t| (t.f() * 2.0).ceil() as i8 as u64),
        ("convert_int_sat(as_float(x))", |t| int(f32::from_bits(t.x) as i32)),
        ("convert_long_sat((half)(f * 1000))", |t| f16::from_f32(t.f() * 1000.0).to_f32() as i64 as u64),
        ("vload3(i / 2, (global const uint*)in).z", |t| {
            t.inputs[(t.i / 2 * 3 + 2) / 2] >> (t.i / 2 % 2 * 32) & 0xffff_ffff
        }),
        ("({ ushort kept; vstore_half(f / 64, 0, (half*)&kept); real(vload_half(0, (half*)&kept)); })", |t| {
            real(t.f() / 64.0)
        }),
        ("shuffle2((uint2)(x, y), (uint2)(7, 8), (uint4)i).w", |t| [t.x, t.y, 7, 8][t.i % 4].into()),
        ("real(dot((float3)(f, g, 1), (float3)(g, 2, 3)))", |t| real(t.f() * t.g() + 2.0 * t.g() + 3.0)),
        ("real(cross((float3)(f, g, 1), (float3)(3, 2, f)).y)", |t| real(3.0 - t.f() * t.f())),
        ("rint(length((double2)(3, 4) * 1e300) / 1e300) + 10 * rint(5 * normalize((float2)(3, 4) * 1e-30f).y)", |_| 45),
        ("real(mix(f, g, 0.25f))", |t| real(t.f() + (t.g() - t.f()) / 4.0)),
        ("real(step(f, (float2)g).y + 2 * sign(f))", |t| {
            real(f32::from(t.g() >= t.f()) + if t.f() == 0.0 { 0.0 } else { 2.0 * t.f().signum() })
        }),
        ("({ float whole; real(fract(f, &whole)); })", |t| real(t.f() - t.f().floor())),
        ("isless((float2)f, (float2)g).x + 4 * isless(f, g) + isnan((double2)NAN).y", |t| {
            int(3 * i32::from(t.f() < t.g()) - 1)
        }),
        ("real(pown(f, 2))", |t| real(t.f() * t.f())),
    ];
    check(
        "k.cl",
        "-cl-ext=+cl_khr_fp16",
        gpu().wave_size(),
        &format!("#pragma OPENCL EXTENSION cl_khr_fp16 : enable{kernel}"),
        cases,
    );
    let newer: &[Case] =
        &[("AFTER(atomic_fetch_add_explicit((local atomic_uint*)&at, 2, memory_order_relaxed))", |_| 261)];
    check("k.cl", "-cl-std=CL2.0", gpu().wave_size(), kernel, newer);
}
