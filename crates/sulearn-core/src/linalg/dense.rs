//! Passes over scattered dense rows, a few at a time. The compiler does not vectorise these well by itself.

use itertools::izip;
use pulp::{Arch, Simd, WithSimd};

use super::{BLOCK, Row, vectorised};

/// Rows handled together, so that they share the loads and stores of everything else.
pub const GROUP: usize = 4;
/// Rows whose scores all fit in registers at once.
pub const RUN: usize = 32;

/// Asks for rows that will be needed soon. The processor does not foresee a walk through short rows.
#[inline(always)]
pub fn prefetch(rows: &[Row<'_>]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
        for line in rows.iter().flat_map(|row| row.stored().chunks(8).take(32)) {
            sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(line.as_ptr().cast());
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = rows;
}

/// The next rows, with the last one repeated to fill the group.
#[inline(always)]
fn group<'a>(rows: &[Row<'a>]) -> [&'a [f64]; GROUP] {
    let at = |k: usize| rows[k.min(rows.len() - 1)].stored();
    [at(0), at(1), at(2), at(3)]
}

/// The group's values, one vector of columns at a time.
#[inline(always)]
fn vectors<'a, S: Simd>(
    rows: [&'a [f64]; GROUP],
) -> impl Iterator<Item = [S::f64s; GROUP]> + use<'a, S> {
    let whole = |k: usize| S::as_simd_f64s(rows[k]).0.iter();
    izip!(whole(0), whole(1), whole(2), whole(3)).map(|(a, b, c, d)| [*a, *b, *c, *d])
}

/// zᵢ = w·(xᵢ − centre).
pub fn dot_rows(rows: &[Row<'_>], centre: &[f64], w: &[f64], z: &mut [f64]) {
    struct Kernel<'a>(&'a [Row<'a>], &'a [f64], &'a [f64], &'a mut [f64]);
    impl WithSimd for Kernel<'_> {
        type Output = ();

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            let Self(rows, centre, w, z) = self;
            let (centres, rest) = S::as_simd_f64s(centre);
            for (rows, z) in rows.chunks(GROUP).zip(z.chunks_mut(GROUP)) {
                let (rows, mut lanes) = (group(rows), [simd.splat_f64s(0.0); GROUP]);
                for (x, &centre, &w) in izip!(vectors::<S>(rows), centres, S::as_simd_f64s(w).0) {
                    for k in 0..GROUP {
                        lanes[k] = simd.mul_add_e_f64s(simd.sub_f64s(x[k], centre), w, lanes[k]);
                    }
                }
                for ((z, lanes), x) in z.iter_mut().zip(lanes).zip(rows) {
                    *z = simd.reduce_sum_f64s(lanes);
                    for j in centre.len() - rest.len()..centre.len() {
                        *z += (x[j] - centre[j]) * w[j];
                    }
                }
            }
        }
    }
    Arch::new().dispatch(Kernel(rows, centre, w, z));
}

/// sum += Σ aᵢ·(xᵢ − centre).
pub fn add_rows(rows: &[Row<'_>], centre: &[f64], a: &[f64], sum: &mut [f64]) {
    struct Kernel<'a>(&'a [Row<'a>], &'a [f64], &'a [f64], &'a mut [f64]);
    impl WithSimd for Kernel<'_> {
        type Output = ();

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            let Self(rows, centre, a, sum) = self;
            let (centres, rest) = S::as_simd_f64s(centre);
            for (rows, a) in rows.chunks(GROUP).zip(a.chunks(GROUP)) {
                let (rows, a) = (group(rows), padded(a));
                let sums = S::as_mut_simd_f64s(sum).0;
                for (x, &centre, sum) in izip!(vectors::<S>(rows), centres, sums) {
                    for k in 0..GROUP {
                        let centred = simd.sub_f64s(x[k], centre);
                        *sum = simd.mul_add_e_f64s(centred, simd.splat_f64s(a[k]), *sum);
                    }
                }
                for j in centre.len() - rest.len()..centre.len() {
                    let term = |k: usize| a[k] * (rows[k][j] - centre[j]);
                    sum[j] += (term(0) + term(1)) + (term(2) + term(3));
                }
            }
        }
    }
    Arch::new().dispatch(Kernel(rows, centre, a, sum));
}

/// A group's factors, with 0 for each row that only fills it.
#[inline(always)]
fn padded(factors: &[f64]) -> [f64; GROUP] {
    let at = |k: usize| factors.get(k).copied().unwrap_or(0.0);
    [at(0), at(1), at(2), at(3)]
}

/// For each column: its range, Σ c·(x − shift) and Σ c·(x − shift)².
pub struct ColumnSums {
    pub shift: Vec<f64>,
    pub min: Vec<f64>,
    pub max: Vec<f64>,
    pub sum: Vec<f64>,
    pub squares: Vec<f64>,
}

impl ColumnSums {
    /// `shift` must lie within each column's range.
    pub fn new(shift: Vec<f64>) -> Self {
        let zeros = vec![0.0; shift.len()];
        Self {
            min: shift.clone(),
            max: shift.clone(),
            sum: zeros.clone(),
            squares: zeros,
            shift,
        }
    }

    /// Adds up to a group of rows, whose weights are `roots` squared, and writes a whole group of
    /// rows √c·(x − shift) to `out`.
    pub fn add(&mut self, rows: &[Row<'_>], roots: &[f64], out: &mut [f64]) {
        struct Kernel<'a>(
            &'a mut ColumnSums,
            [&'a [f64]; GROUP],
            [f64; GROUP],
            &'a mut [f64],
        );
        impl Kernel<'_> {
            /// Handles as many whole vectors as there are from column `from`, and returns the column after them.
            #[inline(always)]
            fn columns<S: Simd>(&mut self, simd: S, from: usize) -> usize {
                let Self(own, [w, x, y, z], roots, out) = self;
                let dim = own.shift.len();
                let (shift, rest) = S::as_simd_f64s(&own.shift[from..]);
                // Spelled out, because `map` on an array is not inlined here.
                let tail = |values| S::as_mut_simd_f64s(<[f64]>::split_at_mut(values, from).1).0;
                let (min, max) = (tail(&mut own.min), tail(&mut own.max));
                let (sum, squares) = (tail(&mut own.sum), tail(&mut own.squares));
                let (first, second) = out.split_at_mut(2 * dim);
                let ((a, b), (c, d)) = (first.split_at_mut(dim), second.split_at_mut(dim));
                let out = [tail(a), tail(b), tail(c), tail(d)];
                let rows = [&w[from..], &x[from..], &y[from..], &z[from..]];
                for (j, x) in vectors::<S>(rows).enumerate() {
                    let (mut low, mut high) = (min[j], max[j]);
                    let (mut first, mut second) = (sum[j], squares[j]);
                    for k in 0..GROUP {
                        let root = simd.splat_f64s(roots[k]);
                        let y = simd.mul_f64s(root, simd.sub_f64s(x[k], shift[j]));
                        out[k][j] = y;
                        (low, high) = (simd.min_f64s(low, x[k]), simd.max_f64s(high, x[k]));
                        first = simd.mul_add_e_f64s(root, y, first);
                        second = simd.mul_add_e_f64s(y, y, second);
                    }
                    (min[j], max[j], sum[j], squares[j]) = (low, high, first, second);
                }
                dim - rest.len()
            }
        }
        impl WithSimd for Kernel<'_> {
            type Output = ();

            #[inline(always)]
            fn with_simd<S: Simd>(mut self, simd: S) {
                let done = self.columns(simd, 0);
                if done < self.0.shift.len() {
                    self.columns(pulp::Scalar::new(), done);
                }
            }
        }
        Arch::new().dispatch(Kernel(self, group(rows), padded(roots), out));
    }
}

/// Adds Σ x·xᵀ over the rows x of `block` to the upper triangle of `gram`, and returns whether it did. Where
/// there are 32 registers of eight numbers, a narrow block needs none of the general product's repacking.
pub fn add_narrow_gram(block: &[f64], dim: usize, gram: &mut [f64]) -> bool {
    struct Kernel<'a>(&'a [f64], usize, &'a mut [f64]);
    impl Kernel<'_> {
        /// Sums eight rows from `top`, by `N` vectors of columns from `left`. One that would overhang is moved back.
        #[inline(always)]
        fn tile<S: Simd, const N: usize>(&mut self, simd: S, top: usize, left: usize) {
            let Self(block, dim, gram) = self;
            let (i, j) = (top.min(*dim - 8), left.min(*dim - 8 * N));
            let mut sums = [[simd.splat_f64s(0.0); N]; 8];
            for x in block.chunks_exact(*dim) {
                let (factors, vectors) = (&x[i..i + 8], S::as_simd_f64s(&x[j..j + 8 * N]).0);
                for (sums, &factor) in sums.iter_mut().zip(factors) {
                    let factor = simd.splat_f64s(factor);
                    (0..N).for_each(|k| sums[k] = simd.mul_add_e_f64s(factor, vectors[k], sums[k]));
                }
            }
            for (row, sums) in (i..).zip(&sums).skip(top - i) {
                let sums: &[f64] = pulp::bytemuck::cast_slice(sums);
                let out = gram[row * *dim + left..].iter_mut();
                out.zip(&sums[left - j..])
                    .for_each(|(out, sum)| *out += sum);
            }
        }
    }
    impl WithSimd for Kernel<'_> {
        type Output = bool;

        #[inline(always)]
        fn with_simd<S: Simd>(mut self, simd: S) -> bool {
            let (dim, is_apt) = (self.1, S::F64_LANES == 8 && (24..=BLOCK).contains(&self.1));
            for top in (0..dim).step_by(8).filter(|_| is_apt) {
                for left in (top..dim).step_by(24) {
                    match dim - left {
                        ..=8 => self.tile::<S, 1>(simd, top, left),
                        9..=16 => self.tile::<S, 2>(simd, top, left),
                        _ => self.tile::<S, 3>(simd, top, left),
                    }
                }
            }
            is_apt
        }
    }
    Arch::new().dispatch(Kernel(block, dim, gram))
}

/// constant + Σ wⱼ·columnⱼ, for a run of rows that is stored by columns.
pub fn combine_columns(columns: &[[f64; RUN]], w: &[f64], constant: f64) -> [f64; RUN] {
    vectorised(
        #[inline(always)]
        || {
            let mut z = [constant; RUN];
            for (column, w) in columns.iter().zip(w) {
                z.iter_mut().zip(column).for_each(|(z, x)| *z += w * x);
            }
            z
        },
    )
}
