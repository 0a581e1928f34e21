//! The charts of a sweep's report, as SVG.

use maud::{Markup, html};

use super::axis::number;
use super::estimate::Estimate;
use super::plan::{SpecsVersion, SweepPlan};
use super::report::MeasureSection;

/// The style sheet's colours, which are `c0` and so on.
pub(super) const COLOURS: [&str; 8] = ["blue", "orange", "green", "pink", "yellow", "purple", "teal", "red"];
/// How many bars of a histogram span its scale. Each is centred on its value, so one more straddles the ends.
const BINS: usize = 40;
const TREND_SIZE: [f64; 2] = [1040.0, 240.0];
/// Left, right, top and bottom.
const TREND_MARGINS: [f64; 4] = [60.0, 24.0, 12.0, 42.0];

/// A range of values between round numbers.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    low: f64,
    high: f64,
    step: f64,
    is_rate: bool,
}

impl Scale {
    pub(super) const RATE: Self = Self { low: 0.0, high: 1.0, step: 0.25, is_rate: true };

    pub(super) fn over(values: impl Iterator<Item = f64>, is_rate: bool) -> Self {
        let range = values.map(|value| (value, value)).reduce(|(low, high), (it, _)| (low.min(it), high.max(it)));
        let (low, high) = range.unwrap_or_default();
        let (low, high) = if high > low { (low, high) } else { (low - low.abs().max(1.0), high + high.abs().max(1.0)) };
        let rough = (high - low) / 4.0;
        let power = 10f64.powi(rough.log10().floor() as i32);
        let step = power * [1.0, 2.0, 5.0].into_iter().find(|round| round * power >= rough).unwrap_or(10.0);
        Self { low: (low / step).floor() * step, high: (high / step).ceil() * step, step, is_rate }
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
        values.map(move |value| (value, format!("{:.decimals$}{unit}", value * factor + 0.0)))
    }
}

/// The numbers above a column of [`interval`]s.
pub(super) fn ruler(scale: Scale) -> Markup {
    html! { svg.ruler aria-hidden="true" {
        @for (value, label) in scale.marks() { text x=(scale.percent(value)) y="11" text-anchor="middle" { (label) } }
    } }
}

/// A value and its interval, over a histogram of the runs.
pub(super) fn interval(scale: Scale, estimate: Option<Estimate>, values: &[f64], class: &str) -> Markup {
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

/// A measure against the first varied parameter, if that is a number and the lines are few enough to tell apart.
pub(super) fn trend(plan: &SweepPlan, section: &MeasureSection<'_>) -> Option<Markup> {
    let axis = plan.axes.first().filter(|axis| axis.values.len() >= 3)?;
    let mut stops =
        axis.values.iter().enumerate().map(|(at, value)| Some((number(value)?, at))).collect::<Option<Vec<_>>>()?;
    stops.sort_by(|a, b| a.0.total_cmp(&b.0));
    let stride = plan.settings() / stops.len();
    let cells: Vec<_> = plan.cells().take_while(|&(setting, _)| setting < stride).collect();
    let points = |(setting, version): (usize, SpecsVersion)| -> Vec<_> {
        let point =
            |&(x, at): &(f64, usize)| Some((x, section.rows[at * stride + setting].versions[version as usize]?));
        stops.iter().filter_map(point).collect()
    };
    let ends = cells.iter().flat_map(|&cell| points(cell)).flat_map(|(_, estimate)| estimate.ends());
    let up = if section.measure.is_rate() { Scale::RATE } else { Scale::over(ends, false) };
    let frame = PlotArea { across: Scale::over(stops.iter().map(|stop| stop.0), false), up };
    let [width, height] = TREND_SIZE;
    let class = |index: usize, (_, version): (usize, SpecsVersion)| format!("c{index} {}", version.name());
    (cells.len() <= COLOURS.len()).then(|| html! {
        svg.trend viewBox={ "0 0 " (width) " " (height) } role="img" aria-label={ (section.measure.name()) " by " (axis.name) } {
            (frame.axes(&axis.name))
            @for (index, &cell) in cells.iter().enumerate().rev() { g class=(class(index, cell)) { (frame.series(&points(cell), section)) } }
        }
        @if cells.len() > 1 { (legend(cells.iter().enumerate().map(|(index, &cell)| (class(index, cell), plan.cell_label(cell, 1))))) }
    })
}

/// A legend of CSS classes, each with what it stands for.
pub(super) fn legend(entries: impl Iterator<Item = (String, String)>) -> Markup {
    html! { ul.legend { @for (class, name) in entries { li { i class=(class) {} (name) } } } }
}

struct PlotArea {
    across: Scale,
    up: Scale,
}

impl PlotArea {
    fn at(&self, x: f64, y: f64) -> [f64; 2] {
        let [width, height] = TREND_SIZE;
        let [left, right, top, bottom] = TREND_MARGINS;
        let at = [
            left + self.across.place(x) * (width - left - right),
            height - bottom - self.up.place(y) * (height - top - bottom),
        ];
        at.map(|pixels| (pixels * 10.0).round() / 10.0)
    }

    fn axes(&self, name: &str) -> Markup {
        let [left, bottom] = self.at(self.across.low, self.up.low);
        let [right, _] = self.at(self.across.high, self.up.low);
        html! {
            @for (value, label) in self.up.marks() {
                @let [_, y] = self.at(self.across.low, value);
                line.grid x1=(left) x2=(right) y1=(y) y2=(y) {}
                text x=(left - 10.0) y=(y) dy="4" text-anchor="end" { (label) }
            }
            @for (value, label) in self.across.marks() {
                text x=(self.at(value, self.up.low)[0]) y=(bottom + 18.0) text-anchor="middle" { (label) }
            }
            text x=((left + right) / 2.0) y=(bottom + 36.0) text-anchor="middle" { (name) }
        }
    }

    fn series(&self, points: &[(f64, Estimate)], section: &MeasureSection<'_>) -> Markup {
        let corner = |x, y| self.at(x, y).map(|pixels| pixels.to_string()).join(",") + " ";
        let edge = |end: usize| points.iter().map(move |(x, estimate)| corner(*x, estimate.ends()[end]));
        html! {
            polygon points=(edge(0).chain(edge(1).rev()).collect::<String>()) {}
            polyline points=(points.iter().map(|(x, estimate)| corner(*x, estimate.value)).collect::<String>()) {}
            @for &(x, estimate) in points {
                @let ([cx, cy], [value, interval]) = (self.at(x, estimate.value), section.show(Some(estimate), false));
                circle cx=(cx) cy=(cy) r="4" { title { (x) ": " (value) " (" (interval) ")" } }
            }
        }
    }
}
