//! Turns rows of four numbers into columns, and back.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8};

/// Transposes the square that the low halves make, and that of the high halves.
#[inline(always)]
pub fn transpose<S: Simd>(vectors: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    let [a, b, c, d] = vectors;
    let simd = vectors[0].simd;
    // The portable shuffles cross the halves, and take three times as long.
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        let [a, b, c, d] = avx2::transpose(avx2, [a.to_array(), b.to_array(), c.to_array(), d.to_array()]);
        return [a.simd_into(simd), b.simd_into(simd), c.simd_into(simd), d.simd_into(simd)];
    }
    let (a, e) = a.split();
    let (b, f) = b.split();
    let (c, g) = c.split();
    let (d, h) = d.split();
    let ([a, b, c, d], [e, f, g, h]) = (square([a, b, c, d]), square([e, f, g, h]));
    [simd.combine_f32x4(a, e), simd.combine_f32x4(b, f), simd.combine_f32x4(c, g), simd.combine_f32x4(d, h)]
}

#[inline(always)]
fn square<S: Simd>([a, b, c, d]: [f32x4<S>; 4]) -> [f32x4<S>; 4] {
    let ((ac_low, ac_high), (bd_low, bd_high)) = (a.interleave(c), b.interleave(d));
    let ((first, second), (third, fourth)) = (ac_low.interleave(bd_low), ac_high.interleave(bd_high));
    [first, second, third, fourth]
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::{__m256, _mm256_unpackhi_ps, _mm256_unpacklo_ps};

    use fearless_simd::f32x8;
    use fearless_simd::prelude::*;

    fearless_simd::kernel!(
        #[inline(always)]
        pub(super) fn transpose(avx2: Avx2, vectors: [[f32; 8]; 4]) -> [[f32; 8]; 4] {
            let load = |at: usize| __m256::from(f32x8::load_array(avx2, vectors[at]));
            let interleave = |a, b| (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
            let store = |vector: __m256| f32x8::simd_from(avx2, vector).to_array();
            let ((ac_low, ac_high), (bd_low, bd_high)) = (interleave(load(0), load(2)), interleave(load(1), load(3)));
            let ((first, second), (third, fourth)) = (interleave(ac_low, bd_low), interleave(ac_high, bd_high));
            [store(first), store(second), store(third), store(fourth)]
        }
    );
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn each_half_is_transposed_with_the_widest_vectors_and_with_the_plainest() {
        let expected: [[f32; 8]; 4] =
            std::array::from_fn(|row| std::array::from_fn(|at| (at % 4 * 8 + at / 4 * 4 + row) as f32));
        for level in [Level::new(), Level::baseline()] {
            let transposed = dispatch!(level, simd => {
                let rows = std::array::from_fn(|row| f32x8::from_fn(simd, |at| (row * 8 + at) as f32));
                transpose(rows).map(|row| row.to_array())
            });
            assert_eq!(transposed, expected);
        }
    }
}
