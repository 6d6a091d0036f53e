//! One self-contained page about a campaign, or about two. It has no script.

mod cactus;

use itertools::Itertools;
use quick_xml::escape::escape;

use super::comparison::Comparison;
use super::record::Record;
use super::score::{Grouping, Tally};
use super::summary;
use crate::cli::prose::harmless;
use crate::narrator::words::counted;

const STYLES: [&str; 2] = [include_str!("../../../report/page/theme.css"), include_str!("campaign.css")];
const MOST_LISTED: usize = 100;
const WINNERS_IN_A_ROW: usize = 3;

/// Each campaign's records of the same runs.
type Sides<'a> = [Vec<&'a Record>];

pub(super) fn page(name: &str, records: &[Record], comparison: Option<&Comparison>) -> String {
    let alone = ([name.to_owned()], [records.iter().collect_vec()]);
    let (names, sides): (&[String], &Sides) =
        comparison.map_or((&alone.0, &alone.1), |comparison| (&comparison.names, &comparison.sides));
    let title = names.iter().map(|name| shown(name)).join(" against ");
    let runs = counted(sides[0].len(), "run");
    let scope = if comparison.is_some() {
        format!("The campaigns have {runs} in common.")
    } else {
        format!("The campaign has {runs}.")
    };
    let mut troubles = summary::troubles(records);
    troubles.splice(..0, comparison.into_iter().flat_map(summary::disagreements));
    let sections = [
        names.iter().zip(sides).enumerate().map(|(side, (name, records))| card(side, name, records)).join(""),
        trouble_list(&troubles),
        plots(sides),
        Grouping::BOTH.map(|grouping| table(grouping, names, sides)).join("\n"),
        engines(names, sides),
        comparison.map(differences).unwrap_or_default(),
    ];
    let [cards, rest @ ..] = &sections;
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · petrace</title>
<style>{}</style>
</head>
<body>
<main>
<h1>{title}</h1>
<p class="faint">{scope}</p>
<div class="cards">{cards}</div>
{}
</main>
</body>
</html>
"#,
        STYLES.concat(),
        rest.join("\n")
    )
}

fn shown(text: &str) -> String {
    escape(harmless(text)).into_owned()
}

fn card(side: usize, name: &str, records: &[&Record]) -> String {
    let Tally { asked, answered, wrong, points, family_points, seconds, .. } =
        Tally::of(records.iter().copied());
    let conditions = summary::conditions(records.iter().copied()).iter().map(|line| shown(line)).join("<br>");
    format!(
        r#"<section class="card side{side}"><h2>{}</h2><p><strong>{answered}</strong> of {asked} answered, {wrong} wrong</p>
<p>{points:.1} points, {family_points:.1} by family, in {seconds:.1} s</p><p class="faint">{conditions}</p></section>"#,
        named(side, name)
    )
}

/// A campaign's name, after a sample of its line in the plots.
fn named(side: usize, name: &str) -> String {
    format!(r#"<span class="key side{side}"></span>{}"#, shown(name))
}

fn trouble_list(troubles: &[String]) -> String {
    if troubles.is_empty() {
        return String::new();
    }
    let items = troubles.iter().take(MOST_LISTED).map(|line| format!("<li>{}</li>", shown(line))).join("\n");
    format!(r#"<h2>Wrong answers and faults</h2><ul class="troubles">{items}</ul>{}"#, more(troubles.len()))
}

fn more(count: usize) -> String {
    if count > MOST_LISTED {
        format!(r#"<p class="faint">And {} more.</p>"#, count - MOST_LISTED)
    } else {
        String::new()
    }
}

/// Each group's name, with each side's records. The sides have the same runs, and so the same groups.
fn groups<'a>(grouping: Grouping, sides: &Sides<'a>) -> Vec<(&'a str, Vec<Vec<&'a Record>>)> {
    let split = sides.iter().map(|side| grouping.split(side.iter().copied())).collect_vec();
    let of_each_side = |name: &str| {
        let own = |groups: &Vec<(&str, Vec<&'a Record>)>| {
            groups.iter().find(|group| group.0 == name).map(|group| group.1.clone()).unwrap_or_default()
        };
        split.iter().map(own).collect()
    };
    split[0].iter().map(|&(name, _)| (name, of_each_side(name))).collect()
}

fn plots(sides: &Sides) -> String {
    let mut groups = groups(Grouping::Examination, sides);
    if groups.len() > 1 {
        groups.insert(0, ("All examinations", sides.to_vec()));
    }
    let figure = |(name, sides): &(&str, Vec<Vec<&Record>>)| {
        format!("<figure><figcaption>{}</figcaption>{}</figure>", shown(name), cactus::plot(sides))
    };
    format!(
        r#"<h2>Cactus plots</h2><p class="faint">The time that a run must be given for the campaign to have so many answers. Lower and further right is better.</p>
<div class="plots">{}</div>"#,
        groups.iter().map(figure).join("\n")
    )
}

/// `columns` are repeated under each campaign's name.
fn framed(heading: &str, first: &str, names: &[String], columns: &[&str], rows: &str) -> String {
    let over = |(side, name): (usize, &String)| {
        format!(r#"<th colspan="{}">{}</th>"#, columns.len(), named(side, name))
    };
    let over = if names.len() > 1 {
        format!("<tr><td></td>{}</tr>", names.iter().enumerate().map(over).join(""))
    } else {
        String::new()
    };
    let class = |column| if column == "won by" { r#" class="words""# } else { "" };
    let under = columns
        .iter()
        .map(|&column| format!("<th{}>{column}</th>", class(column)))
        .join("")
        .repeat(names.len());
    format!(
        r#"<h2>{heading}</h2><div class="scroll"><table><thead>{over}<tr><th class="words">{first}</th>{under}</tr></thead><tbody>{rows}</tbody></table></div>"#
    )
}

fn row(name: &str, cells: impl IntoIterator<Item = String>) -> String {
    format!(r#"<tr><th class="words">{}</th>{}</tr>"#, shown(name), cells.into_iter().join("")) + "\n"
}

fn table(grouping: Grouping, names: &[String], sides: &Sides) -> String {
    let group_row = |(name, sides): (&str, Vec<Vec<&Record>>)| {
        let tallies = sides.iter().map(|side| Tally::of(side.iter().copied())).collect_vec();
        let cells = |tally: &Tally| {
            let Tally { asked, answered, wrong, points, family_points, .. } = tally;
            let leads = tallies.iter().any(|other| other.answered < *answered);
            format!(
                r#"<td class="{}">{answered} / {asked}</td><td class="{}">{wrong}</td><td>{points:.1}</td><td>{family_points:.1}</td><td class="words faint">{}</td>"#,
                if leads { "leads" } else { "" },
                if *wrong > 0 { "bad" } else { "" },
                shown(&summary::winners(tally, WINNERS_IN_A_ROW / sides.len()))
            )
        };
        row(name, tallies.iter().map(cells))
    };
    let rows = groups(grouping, sides).into_iter().map(group_row).join("");
    let columns = ["answered", "wrong", "points", "by family", "won by"];
    framed(&format!("By {}", grouping.word()), grouping.word(), names, &columns, &rows)
}

fn engines(names: &[String], sides: &Sides) -> String {
    let tallies = sides.iter().map(|side| Tally::of(side.iter().copied())).collect_vec();
    let engine_row = |engine: &str| {
        let cells = |(side, tally): (usize, &Tally)| {
            let wins = tally.winners.iter().find(|each| each.0 == engine).map_or(0, |each| each.1);
            let share = 100.0 * wins as f64 / tally.answered.max(1) as f64;
            format!(
                r#"<td>{wins}</td><td><span class="bar side{side}"><span style="width:{share:.1}%"></span></span></td>"#
            )
        };
        row(engine, tallies.iter().enumerate().map(cells))
    };
    let engines = tallies.iter().flat_map(|tally| &tally.winners).map(|&(engine, _)| engine).unique();
    framed("Which engines won", "engine", names, &["answers", "share"], &engines.map(engine_row).join(""))
}

fn differences(comparison: &Comparison) -> String {
    if comparison.differences.is_empty() {
        return r#"<h2>Where they differ</h2><p class="faint">Both answered the same questions.</p>"#
            .to_owned();
    }
    let listed = comparison.differences.iter().take(MOST_LISTED);
    let rows = listed
        .map(|(run, alone)| row(&run.to_string(), alone.map(|count| format!("<td>{count}</td>"))))
        .join("");
    framed("Where they differ", "run", &comparison.names, &["answered by it alone"], &rows)
        + &more(comparison.differences.len())
}
