//! Finding instances, running them apart from each other, and judging their answers.

use std::fs;
use std::process::Command;

use itertools::Itertools;
use nix::sys::signal::{Signal, kill};
use petrace_kit::{families, to_pnml};
use serde_json::json;

use super::{batch, drain, drains, field, quick_batch, records};
use crate::proc::{eventually, processes};
use crate::support::{Folder, Run};
use crate::terminal::on_a_terminal;

/// Adds an instance's folder. Its formulas ask whether the tank can hold so many tokens.
fn with_instance(folder: Folder, name: &str, formulas: &[(&str, usize)]) -> Folder {
    let property = |(id, tokens): &(&str, usize)| {
        let atom = format!(
            "<integer-le><integer-constant>{tokens}</integer-constant><tokens-count><place>tank</place></tokens-count></integer-le>"
        );
        format!(
            "<property><id>{id}</id><formula><exists-path><finally>{atom}</finally></exists-path></formula></property>"
        )
    };
    let file = format!(
        r#"<property-set xmlns="http://mcc.lip6.fr/">{}</property-set>"#,
        formulas.iter().map(property).join("")
    );
    fs::create_dir_all(folder.path(name)).unwrap();
    let net = petrace_kit::Sketch::of(&[("tank", 3)], &[("leak", "tank -> sink")]);
    folder
        .with(&format!("{name}/model.pnml"), to_pnml(&net))
        .with(&format!("{name}/ReachabilityCardinality.xml"), file)
}

#[test]
fn folders_archives_and_plain_nets_are_instances() {
    let folder = with_instance(drains(1), "nets/deeper/Tank-PT-1", &[("a", 3)]);
    let folder = with_instance(folder, "Tank-COL-2", &[("b", 4)]).with("nets/stray.bin", "");
    let mut tar = Command::new("tar");
    assert!(
        tar.args(["czf", "nets/Tank-COL-2.tar.gz", "Tank-COL-2"])
            .current_dir(folder.0.path())
            .status()
            .unwrap()
            .success()
    );
    std::os::unix::fs::symlink("..", folder.path("nets/deeper/circle")).unwrap();

    let run = folder.run(&quick_batch("nets --exam ReachabilityCardinality,onesafe"));
    assert!(run.status == 2 && run.stderr.contains("passed over nets/stray.bin"), "{}", run.stderr);
    let records = records(&folder);
    assert_eq!(field(&records, "instance").iter().dedup().join(" "), "Drain-PT-0 Tank-COL-2 Tank-PT-1");
    assert_eq!(field(&records, "family").iter().dedup().join(" "), "Drain Tank");
    assert_eq!(field(&records, "examination")[..2], ["OneSafe", "ReachabilityCardinality"]);
    let values = records.iter().map(|record| record["answers"][0]["value"].as_str().unwrap_or("none"));
    assert_eq!(values.collect_vec(), ["TRUE", "none", "FALSE", "FALSE", "FALSE", "TRUE"]);
    assert_eq!(records[1]["faults"][0]["kind"], "input");
}

#[test]
fn all_means_every_examination_that_an_instance_has_formulas_for() {
    let folder = with_instance(drains(1), "nets/Tank-PT-1", &[("a", 3)]);
    let (status, summary) = folder.json(&batch("nets --exam all"));
    assert_eq!(status, 0);
    assert_eq!([&summary["families"]["Drain"]["runs"], &summary["families"]["Tank"]["runs"]], [6, 7]);
}

#[test]
fn a_broken_run_does_not_end_the_campaign() {
    for (signal, kind, status) in [(Signal::SIGKILL, "killed", 2), (Signal::SIGABRT, "internal", 4)] {
        let folder =
            drains(1).with_net("counter.pnml", &families::counter(60)).with("broken.pnml", "<pnml><net");
        let mut command = folder.command(&quick_batch("counter.pnml broken.pnml nets --exam StateSpace"));
        let campaign = command.env("MARK", folder.0.path()).spawn().unwrap();
        let is_runner = |process: &_| {
            fs::read_to_string(format!("/proc/{process}/cmdline"))
                .is_ok_and(|words| words.contains("batch-run"))
        };
        let runner =
            eventually("a run", || processes(&folder).into_iter().map(|each| each.0).find(is_runner));
        kill(runner, signal).unwrap();
        let run = Run::from(campaign.wait_with_output().unwrap());
        assert_eq!(run.status, status, "{}", run.stderr);
        let kinds = records(&folder).iter().map(|record| record["faults"][0]["kind"].clone()).collect_vec();
        assert_eq!(kinds, [json!(kind), json!("input"), json!(null)]);
    }
}

#[test]
fn the_oracles_answers_belong_to_the_ids_in_string_order() {
    let formulas = [("T-2025-00", 4), ("T-2025-01", 5), ("T-2023-02", 3)];
    let oracle = |values: [&str; 3]| {
        let lines =
            values.iter().enumerate().map(|(k, value)| format!("FORMULA T-0{k} {value} TECHNIQUES ORACLE\n"));
        format!("Tank-PT-1 ReachabilityCardinality\n{}", lines.format(""))
    };
    let folder = with_instance(Folder::new(), "Tank-PT-1", &formulas)
        .with("Tank-PT-1-RC.out", oracle(["TRUE", "FALSE", "?"]))
        .with("by-number", oracle(["FALSE", "FALSE", "TRUE"]))
        .with("by-id", "Tank-PT-1 RC\nFORMULA T-2025-01 FALSE\nFORMULA T-2023-02 TRUE\n");
    let judged = |words| {
        let (status, summary) = folder.json(&quick_batch(words));
        (status, ["answered", "unconfirmed", "wrong"].map(|key| summary["total"][key].as_u64().unwrap()))
    };
    assert_eq!(judged("Tank-PT-1 --exam ReachabilityCardinality --oracle ."), (0, [3, 1, 0]));
    assert_eq!(judged("--seed 0"), (0, [3, 1, 0]), "the file alone has what was expected");
    assert_eq!(judged("--oracle by-number"), (1, [1, 0, 2]));
    assert_eq!(judged("--oracle by-id"), (0, [3, 1, 0]));
}

#[test]
fn the_oracle_may_round_be_unsure_or_be_broken() {
    let counts = |states: &str| {
        format!(
            "Big StateSpace\nSTATE_SPACE STATES {states}\nSTATE_SPACE TRANSITIONS -1\nSTATE_SPACE MAX_TOKEN_IN_PLACE 12345\n\
             Open StateSpace\nSTATE_SPACE STATES +inf TECHNIQUES ORACLE\n"
        )
    };
    let mut folder =
        Folder::new().with("Big.net", drain(12345)).with_net("Open.pnml", &families::unbounded_buffer());
    for (states, status) in [("1.2346E+0004", 0), ("1.2346E+0005", 1), ("12347", 1), ("many", 2)] {
        folder = folder.with("oracle", counts(states));
        let (found, summary) = folder.json(&batch("Big.net Open.pnml --exam StateSpace --oracle oracle"));
        assert_eq!(found, status, "{summary}");
        assert_eq!(summary["error"]["line"], if status == 2 { json!(2) } else { json!(null) });
    }
}

#[test]
fn a_terminal_gets_a_progress_bar() {
    let folder = drains(2);
    assert!(on_a_terminal(folder.command(&quick_batch("nets --exam OneSafe"))).contains(" 0/2 "));
}
