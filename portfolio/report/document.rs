//! The HTML around the script, the style sheet and the data.

use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use quick_xml::escape::escape;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::{Layout, data, findings};
use crate::Checked;

/// Each module comes after those that it imports.
const MODULES: [&str; 14] = [
    include_str!("page/dom.js"),
    include_str!("page/markings.js"),
    include_str!("page/words.js"),
    include_str!("page/runs.js"),
    include_str!("page/viewport.js"),
    include_str!("page/net-view.js"),
    include_str!("page/listbox.js"),
    include_str!("page/player.js"),
    include_str!("page/game.js"),
    include_str!("page/graph.js"),
    include_str!("page/race.js"),
    include_str!("page/findings.js"),
    include_str!("page/tabs.js"),
    include_str!("page/main.js"),
];
const STYLES: [&str; 3] =
    [include_str!("page/theme.css"), include_str!("page/layout.css"), include_str!("page/pictures.css")];

pub(super) fn page(checks: &[Checked], layout: Layout) -> String {
    // The modules become one, which needs no imports. So each import is one line, and top-level names are unique.
    let script =
        MODULES.iter().flat_map(|each| each.lines()).filter(|line| !line.starts_with("import ")).join("\n");
    let style = STYLES.iter().flat_map(|each| each.lines()).join("\n");
    let hash = |text: &str| BASE64_STANDARD.encode(Sha256::digest(text));
    let policy = format!(
        "default-src 'none'; script-src 'sha256-{}'; style-src 'sha256-{}'; base-uri 'none'; form-action 'none'",
        hash(&script),
        hash(&style)
    );

    let worst = |checked: &&Checked| {
        (checked.outcomes.is_empty(), checked.outcomes.iter().map(|each| each.severity).min())
    };
    let checks = checks.iter().sorted_by_key(worst).collect_vec();
    let nets = checks.iter().map(|checked| data::net(checked, layout)).collect_vec();
    // Without a `<`, no name can end the element that holds the data.
    let data =
        json!({ "version": env!("CARGO_PKG_VERSION"), "nets": nets }).to_string().replace('<', "\\u003c");
    let title = match checks[..] {
        [checked] => escape(checked.problem.source.name()).into_owned(),
        _ => format!("{} nets", checks.len()),
    };
    let plain = checks.iter().copied().map(without_script).join("\n");
    let class = if layout == Layout::Compact { "compact" } else { "full" };
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · petrace</title>
<style>{style}</style>
</head>
<body class="{class}">
<noscript>{plain}<p class="notice">Allow scripts to see the net and the traces.</p></noscript>
<script type="application/json" id="data">{data}</script>
<script type="module">{script}</script>
</body>
</html>
"#
    )
}

/// The verdicts alone, for the viewers of CI systems, which often forbid scripts.
fn without_script(checked: &Checked) -> String {
    let lines = findings::worst_first(checked).into_iter().map(|outcome| {
        let words = [&outcome.summary].into_iter().chain(&outcome.explanation).chain(&outcome.assumptions);
        let words = words.map(|each| escape(each.as_str())).join("<br>");
        format!("<p class=\"notice\"><b>{}: {}</b><br>{words}</p>", escape(&outcome.name), outcome.verdict)
    });
    format!("<header><h1>{}</h1></header>{}", escape(checked.problem.source.name()), lines.format("\n"))
}
