//! The charts of reports, as SVG.

use maud::{Markup, html};

use super::estimate::Estimate;
use super::figures::{Figures, signed};

/// The style sheet's colours, which are `c0` and so on.
pub(crate) const COLOURS: [&str; 8] = ["blue", "orange", "green", "pink", "yellow", "purple", "teal", "red"];
/// How many bars of a histogram span its scale. Each is centred on its value, so one more straddles the ends.
const BINS: usize = 40;
const TREND_SIZE: [f64; 2] = [1040.0, 240.0];
/// Right, top and bottom. The left one fits the labels.
const TREND_MARGINS: [f64; 3] = [40.0, 12.0, 44.0];
/// The width of a character of a chart's labels, in pixels.
const CHARACTER: f64 = 6.6;
/// The most characters of labels that fit above a column of [`interval`]s.
const RULER_CHARACTERS: usize = 40;

/// A range of values between round numbers.
#[derive(Clone, Copy)]
pub(crate) struct Scale {
    low: f64,
    high: f64,
    step: f64,
    is_rate: bool,
}

impl Scale {
    pub(crate) const RATE: Self = Self { low: 0.0, high: 1.0, step: 0.25, is_rate: true };

    pub(crate) fn over(values: impl Iterator<Item = f64>, is_rate: bool) -> Self {
        let range = values.map(|value| (value, value)).reduce(|(low, high), (it, _)| (low.min(it), high.max(it)));
        let (low, high) = range.unwrap_or_default();
        let (low, high) = if high > low { (low, high) } else { (low - low.abs().max(1.0), high + high.abs().max(1.0)) };
        let rough = (high - low) / 4.0;
        let power = 10f64.powi(rough.log10().floor() as i32);
        let step = power * [1.0, 2.0, 5.0].into_iter().find(|round| round * power >= rough).unwrap_or(10.0);
        Self { low: (low / step).floor() * step, high: (high / step).ceil() * step, step, is_rate }
    }

    /// One with 0 in its middle, for these changes.
    pub(crate) fn around_zero(changes: impl Iterator<Item = Estimate>, is_rate: bool) -> Self {
        Self::over(changes.flat_map(|change| change.ends()).flat_map(|end| [end, -end]), is_rate)
    }

    /// From 0 to 1.
    fn place(self, value: f64) -> f64 {
        ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0)
    }

    fn percent(self, value: f64) -> String {
        format!("{:.2}%", self.place(value) * 100.0)
    }

    fn marks(self) -> impl Iterator<Item = (f64, String)> {
        let (factor, unit) = if self.is_rate { (100.0, "%") } else { (1.0, "") };
        let decimals = (-(self.step * factor).log10().floor()).max(0.0) as usize;
        let values = (0..=((self.high - self.low) / self.step).round() as usize)
            .map(move |mark| self.low + mark as f64 * self.step);
        values.map(move |value| (value, signed(value * factor, decimals, "") + unit))
    }
}

/// The numbers above a column of [`interval`]s.
pub(crate) fn ruler(scale: Scale) -> Markup {
    let marks: Vec<_> = scale.marks().collect();
    let is_crowded = marks.iter().map(|(_, label)| label.len() + 1).sum::<usize>() > RULER_CHARACTERS;
    let last = marks.len() - 1;
    let anchor = |index| match index {
        0 if is_crowded => "start",
        _ if is_crowded && index == last => "end",
        _ => "middle",
    };
    let shown = marks.iter().enumerate().filter(|&(index, _)| !is_crowded || index == 0 || index == last);
    html! { svg.ruler aria-hidden="true" {
        @for (index, (value, label)) in shown { text x=(scale.percent(*value)) y="11" text-anchor=(anchor(index)) { (label) } }
    } }
}

/// A value and its interval, over a histogram of the runs.
pub(crate) fn interval(scale: Scale, estimate: Option<Estimate>, values: &[f64], class: &str) -> Markup {
    let mut bins = [0_u32; BINS + 1];
    values.iter().for_each(|&value| bins[(scale.place(value) * BINS as f64).round() as usize] += 1);
    let tallest = f64::from(bins.into_iter().max().unwrap_or(1));
    let width = 100.0 / BINS as f64;
    let percent = |share: f64| format!("{share:.1}%");
    html! { svg class={ "interval " (class) } aria-hidden="true" {
        @for (value, _) in scale.marks() {
            @let x = scale.percent(value);
            line.grid.zero[value.abs() < scale.step / 2.0] x1=(x) x2=(x) y1="0" y2="100%" {}
        }
        @for (bin, count) in bins.into_iter().enumerate().filter(|&(_, count)| count > 0) {
            @let height = (f64::from(count) / tallest * 85.0).max(6.0);
            rect x=(percent((bin as f64 - 0.5) * width + 0.15)) width=(percent(width - 0.3)) y=(percent(100.0 - height)) height=(percent(height)) {}
        }
        @if let Some(estimate) = estimate {
            @let [low, high] = estimate.ends().map(|end| scale.percent(end));
            line.reach x1=(low) x2=(high) y1="50%" y2="50%" {}
            circle cx=(scale.percent(estimate.value)) cy="50%" r="4.5" {}
        }
    } }
}

/// A legend of CSS classes, each with what it stands for.
pub(crate) fn legend(entries: impl Iterator<Item = (String, String)>) -> Markup {
    html! { ul.legend { @for (class, name) in entries { li { i class=(class) {} (name) } } } }
}

/// A chart of lines, across which the values that were tried are marked.
pub(crate) struct PlotArea {
    /// In order, each with its label.
    stops: Vec<(f64, String)>,
    across: Scale,
    up: Scale,
    left: f64,
}

impl PlotArea {
    pub(crate) fn new(stops: Vec<(f64, String)>, up: Scale) -> Self {
        let [low, high] = [stops.first(), stops.last()].map(|stop| stop.map_or(0.0, |stop| stop.0));
        let across =
            if high > low { Scale { low, high, ..Scale::RATE } } else { Scale::over([low].into_iter(), false) };
        let widest = up.marks().map(|(_, label)| label.len()).max().unwrap_or(0);
        Self { stops, across, up, left: (widest as f64 * CHARACTER + 16.0).max(48.0).round() }
    }

    /// The chart of `measure` by `parameter`, with `content` over its axes.
    pub(crate) fn draw(&self, measure: &str, parameter: &str, content: Markup) -> Markup {
        let [width, height] = TREND_SIZE;
        html! { svg.trend viewBox={ "0 0 " (width) " " (height) } role="img" aria-label={ (measure) " by " (parameter) } {
            (self.axes(parameter))
            (content)
        } }
    }

    pub(crate) fn at(&self, x: f64, y: f64) -> [f64; 2] {
        let [width, height] = TREND_SIZE;
        let [right, top, bottom] = TREND_MARGINS;
        let at = [
            self.left + self.across.place(x) * (width - self.left - right),
            height - bottom - self.up.place(y) * (height - top - bottom),
        ];
        at.map(|pixels| (pixels * 10.0).round() / 10.0)
    }

    /// A dashed line across the chart.
    pub(crate) fn level(&self, value: f64) -> Markup {
        let [[left, y], [right, _]] = [self.across.low, self.across.high].map(|x| self.at(x, value));
        html! { line.level x1=(left) x2=(right) y1=(y) y2=(y) {} }
    }

    fn axes(&self, name: &str) -> Markup {
        let [left, bottom] = self.at(self.across.low, self.up.low);
        let [right, _] = self.at(self.across.high, self.up.low);
        // Every stop has a tick, and a label if there is room beside the last.
        let mut free_from = f64::NEG_INFINITY;
        let stops = self.stops.iter().map(|(value, label)| {
            let [x, _] = self.at(*value, self.up.low);
            let reach = (label.len() + 1) as f64 * CHARACTER / 2.0;
            let fits = x - reach >= free_from;
            free_from = if fits { x + reach } else { free_from };
            (x, fits.then_some(label))
        });
        html! {
            @for (value, label) in self.up.marks() {
                @let [_, y] = self.at(self.across.low, value);
                line.grid x1=(left) x2=(right) y1=(y) y2=(y) {}
                text x=(left - 10.0) y=(y) dy="4" text-anchor="end" { (label) }
            }
            @for (x, label) in stops {
                line.zero x1=(x) x2=(x) y1=(bottom) y2=(bottom + 6.0) {}
                @if let Some(label) = label { text.stop x=(x) y=(bottom + 20.0) text-anchor="middle" { (label) } }
            }
            text x=((left + right) / 2.0) y=(bottom + 38.0) text-anchor="middle" { (name) }
        }
    }

    pub(crate) fn series(&self, points: &[(f64, Estimate)], figures: Figures) -> Markup {
        let corner = |x, y| self.at(x, y).map(|pixels| pixels.to_string()).join(",") + " ";
        let edge = |end: usize| points.iter().map(move |(x, estimate)| corner(*x, estimate.ends()[end]));
        html! {
            polygon points=(edge(0).chain(edge(1).rev()).collect::<String>()) {}
            polyline points=(points.iter().map(|(x, estimate)| corner(*x, estimate.value)).collect::<String>()) {}
            @for &(x, estimate) in points {
                @let ([cx, cy], [value, interval]) = (self.at(x, estimate.value), figures.value(estimate));
                circle cx=(cx) cy=(cy) r="4" { title { (x) ": " (value) " (" (interval) ")" } }
            }
        }
    }
}
