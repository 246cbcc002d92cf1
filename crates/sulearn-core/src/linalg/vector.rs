//! Operations on vectors.

/// Compiles `work` for each instruction set, and runs the best that this processor has.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    vectorised(
        #[inline(always)]
        || {
            // Floating-point sums may not be reordered, so the independent lanes are spelled out.
            let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
            let mut lanes = [0.0; 8];
            for (a, b) in a.iter().zip(b) {
                lanes = std::array::from_fn(|k| lanes[k] + a[k] * b[k]);
            }
            let rest: f64 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
            let quarter: [f64; 4] = std::array::from_fn(|k| lanes[k] + lanes[k + 4]);
            (quarter[0] + quarter[2]) + (quarter[1] + quarter[3]) + rest
        },
    )
}

pub fn sum(a: &[f64]) -> f64 {
    const ONES: [f64; 64] = [1.0; 64];
    a.chunks(ONES.len()).map(|a| dot(a, &ONES[..a.len()])).sum()
}

/// y += a·x.
pub fn axpy(y: &mut [f64], a: f64, x: &[f64]) {
    vectorised(
        #[inline(always)]
        || y.iter_mut().zip(x).for_each(|(y, x)| *y += a * x),
    );
}

pub fn add(mut a: Vec<f64>, b: impl AsRef<[f64]>) -> Vec<f64> {
    axpy(&mut a, 1.0, b.as_ref());
    a
}

/// yⱼ ×= xⱼ.
#[inline(always)]
pub fn multiply(y: &mut [f64], x: &[f64]) {
    y.iter_mut().zip(x).for_each(|(y, x)| *y *= x);
}

/// a − b.
pub fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

pub fn squared_norm(a: &[f64]) -> f64 {
    dot(a, a)
}
