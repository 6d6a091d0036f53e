//! A cactus plot in SVG: each campaign's answers, sorted by their time, which is on a logarithmic scale.

use std::ops::RangeInclusive;

use itertools::Itertools;

use super::Sides;
use crate::cli::batch::record::Record;

const WIDTH: f64 = 360.0;
const HEIGHT: f64 = 240.0;
const LEFT: f64 = 52.0;
const RIGHT: f64 = WIDTH - 20.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = HEIGHT - 38.0;
/// Times outside this range of seconds are drawn at its ends.
const SHOWN: RangeInclusive<f64> = 1e-3..=1e9;
const MOST_STEPS: usize = 5;

struct Scale {
    /// At the right edge.
    answers: usize,
    /// Between two labels.
    step: usize,
    /// Powers of ten, in seconds.
    decades: RangeInclusive<i32>,
}

pub(super) fn plot(sides: &Sides) -> String {
    let curves = sides.iter().map(|side| times(side)).collect_vec();
    let scale = Scale::fitting(&curves);
    let lines = curves.iter().enumerate().map(|(side, times)| scale.curve(side, times)).join("");
    let counts = curves.iter().map(Vec::len).join(" against ");
    format!(
        r#"<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="Cactus plot of {counts} answers">{}{lines}</svg>"#,
        scale.axes()
    )
}

fn times(records: &[&Record]) -> Vec<f64> {
    let answers = records.iter().flat_map(|record| &record.answers).filter(|answer| answer.counts());
    let times =
        answers.filter_map(|answer| answer.seconds).map(|time| time.clamp(*SHOWN.start(), *SHOWN.end()));
    times.sorted_by(f64::total_cmp).collect()
}

impl Scale {
    fn fitting(curves: &[Vec<f64>]) -> Self {
        let most = curves.iter().map(Vec::len).max().unwrap_or(0).max(1);
        let mut round_steps = (0..).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_usize.pow(power)));
        let step = round_steps.find(|step| step * MOST_STEPS >= most).unwrap_or(most);
        let (fastest, slowest) =
            curves.iter().flatten().copied().minmax().into_option().unwrap_or((1.0, 1.0));
        let lowest = fastest.log10().floor() as i32;
        let highest = (slowest.log10().ceil() as i32).max(lowest + 1);
        Self { answers: most.next_multiple_of(step), step, decades: lowest..=highest }
    }

    fn x(&self, answers: usize) -> f64 {
        LEFT + (RIGHT - LEFT) * answers as f64 / self.answers as f64
    }

    fn y(&self, logarithm: f64) -> f64 {
        let (lowest, highest) = (f64::from(*self.decades.start()), f64::from(*self.decades.end()));
        BOTTOM - (BOTTOM - TOP) * (logarithm - lowest) / (highest - lowest)
    }

    fn axes(&self) -> String {
        let mut across = self.decades.clone().map(|decade| {
            let y = self.y(decade.into());
            let (power, unit) = if decade < 0 { (decade + 3, "ms") } else { (decade, "s") };
            let label = format!(
                r#"<text x="{}" y="{y:.1}" class="time">{} {unit}</text>"#,
                LEFT - 6.0,
                10_f64.powi(power)
            );
            format!(r#"<path class="grid" d="M{LEFT} {y:.1}H{RIGHT}"/>{label}"#)
        });
        let mut upright = (0..=self.answers).step_by(self.step).map(|answers| {
            let x = self.x(answers);
            let label = format!(r#"<text x="{x:.1}" y="{}">{answers}</text>"#, BOTTOM + 16.0);
            format!(r#"<path class="grid" d="M{x:.1} {TOP}V{BOTTOM}"/>{label}"#)
        });
        let title = format!(r#"<text x="{}" y="{}">answers</text>"#, (LEFT + RIGHT) / 2.0, HEIGHT - 4.0);
        across.join("") + &upright.join("") + &title
    }

    /// Of the answers that fall on one pixel's column only the last is drawn, so the size is bounded.
    fn curve(&self, side: usize, times: &[f64]) -> String {
        let points =
            times.iter().enumerate().map(|(before, time)| (self.x(before + 1), self.y(time.log10())));
        let points = points
            .coalesce(|one, next| if one.0.round() == next.0.round() { Ok(next) } else { Err((one, next)) });
        let points = points.collect_vec();
        let Some((x, y)) = points.last() else { return String::new() };
        let line = points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).join(" ");
        format!(
            r#"<g class="curve side{side}"><title>{} answers</title><polyline points="{line}"/><circle cx="{x:.1}" cy="{y:.1}" r="3"/></g>"#,
            times.len()
        )
    }
}
