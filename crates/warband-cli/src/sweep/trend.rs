//! The chart of a measure against the first varied parameter.

use maud::{Markup, html};

use super::plan::{SpecsVersion, SweepPlan};
use super::report::MeasureSection;
use crate::experiment::axis::number;
use crate::experiment::chart::{COLOURS, PlotArea, Scale, legend};

/// There is one if the parameter is a number and the lines are few enough to tell apart.
pub(super) fn chart(plan: &SweepPlan, section: &MeasureSection<'_>) -> Option<Markup> {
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
    let area = PlotArea::new(stops.iter().map(|&(x, at)| (x, axis.values[at].clone())).collect(), up);
    let class = |index: usize, (_, version): (usize, SpecsVersion)| format!("c{index} {}", version.name());
    let has_points = cells.iter().any(|&cell| !points(cell).is_empty());
    (has_points && cells.len() <= COLOURS.len()).then(|| html! {
        (area.draw(section.measure.name(), &axis.name, html! {
            @for (index, &cell) in cells.iter().enumerate().rev() { g class=(class(index, cell)) { (area.series(&points(cell), section.figures)) } }
        }))
        @if cells.len() > 1 { (legend(cells.iter().enumerate().map(|(index, &cell)| (class(index, cell), plan.cell_label(cell, 1))))) }
    })
}
