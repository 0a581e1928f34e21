//! Estimates as people read them.

use super::estimate::Estimate;
use crate::table::grouped;

/// Anything smaller than this many decimals can show is rounding error.
const MOST_DECIMALS: usize = 12;

/// How the values and changes of one measure are written.
#[derive(Clone, Copy)]
pub(crate) struct Figures {
    pub(crate) is_rate: bool,
    decimals: usize,
}

impl Figures {
    /// Enough to show the widest of `values` to three figures, and each clear one of `changes` to two.
    pub(crate) fn new(
        is_rate: bool,
        values: impl Iterator<Item = Estimate>,
        changes: impl Iterator<Item = Estimate>,
    ) -> Self {
        let figures = Self { is_rate, decimals: 1 };
        let widest = values.map(|it| it.value.abs()).fold(0.0, f64::max);
        let for_values = if is_rate { 1 } else { decimals_for(widest, 3).max(usize::from(widest < 1e4)) };
        let for_changes = changes.filter(Estimate::is_clear).map(|it| decimals_for(it.value * figures.scale(), 2));
        Self { decimals: for_changes.fold(for_values, usize::max), ..figures }
    }

    /// A value and its interval.
    pub(crate) fn value(self, estimate: Estimate) -> [String; 2] {
        self.show(estimate, "", if self.is_rate { "%" } else { "" })
    }

    /// A difference and its interval.
    pub(crate) fn change(self, estimate: Estimate) -> [String; 2] {
        self.show(estimate, "+", if self.is_rate { " pt" } else { "" })
    }

    fn scale(self) -> f64 {
        if self.is_rate { 100.0 } else { 1.0 }
    }

    fn show(self, Estimate { value, interval, .. }: Estimate, plus: &str, unit: &str) -> [String; 2] {
        // Only 0 is written as 0, so that the reader sees which side of it an interval ends on.
        let number = |value: f64| {
            let value = value * self.scale();
            let is_lost = value.abs() * 10f64.powi(self.decimals as i32) < 0.5;
            signed(value, if is_lost { decimals_for(value, 1).max(self.decimals) } else { self.decimals }, plus)
        };
        let interval = interval.map(|[low, high]| format!("{} to {}", number(low), number(high)));
        [number(value) + unit, interval.unwrap_or_default()]
    }
}

/// A figure and its interval in a sentence, as in `+5.0 (+3.1 to +6.9)`.
pub(crate) fn in_words([value, interval]: [String; 2]) -> String {
    if interval.is_empty() { value } else { format!("{value} ({interval})") }
}

/// The decimals that show `value` to so many significant figures.
fn decimals_for(value: f64, figures: i32) -> usize {
    let zeros = -value.abs().log10().floor();
    if zeros > MOST_DECIMALS as f64 { 0 } else { (zeros as i32 + figures - 1).clamp(0, MOST_DECIMALS as i32) as usize }
}

/// With commas between its thousands, and no sign if it rounds to 0.
pub(crate) fn signed(value: f64, decimals: usize, plus: &str) -> String {
    let digits = format!("{:.decimals$}", value.abs());
    let (whole, fraction) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
    let sign = match digits.contains(|digit| ('1'..='9').contains(&digit)) {
        false => "",
        true if value < 0.0 => "-",
        true => plus,
    };
    format!("{sign}{}{fraction}", whole.parse().map_or_else(|_| whole.to_owned(), grouped))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_change_keeps_its_digits_and_a_large_mean_is_grouped() {
        let at = |value, low, high| Estimate { value, interval: Some([low, high]), runs: 9 };
        let both = |value: Estimate, change: Estimate| {
            let figures = Figures::new(false, [value].into_iter(), [change].into_iter());
            [figures.value(value), figures.change(change)].map(in_words).join("; ")
        };
        assert_eq!(
            both(at(5.0, 4.0, 6.0), at(-0.002, -0.003, -0.001)),
            "5.0000 (4.0000 to 6.0000); -0.0020 (-0.0030 to -0.0010)"
        );
        assert_eq!(both(at(5.0, 4.0, 6.0), at(0.0, -0.003, 1.0)), "5.00 (4.00 to 6.00); 0.00 (-0.003 to +1.00)");
        assert_eq!(
            both(at(12345678.2, 1e7, 2e7), at(-0.0, -1e-15, 0.0)),
            "12,345,678 (10,000,000 to 20,000,000); 0 (0 to 0)"
        );
    }
}
