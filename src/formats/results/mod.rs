//! Tables of results about learned families.

pub mod families;
pub mod frequencies;

/// `number` to 12 decimal places, so that the order in which its terms were added does not show.
fn rounded(number: f64) -> f64 {
    (number * 1e12).round() / 1e12 + 0.0
}
