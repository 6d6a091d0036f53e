//! What a long race needs, at a small scale: spare copies, reinforcements, evictions and spent engines.
#![cfg(target_os = "linux")]

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Child;

use nix::sys::signal::{Signal, kill};

use crate::outside::{command, finish, folder, outside, start};
use crate::proc::{eventually, id, processes};

/// Reads a race's log up to the first line with these words.
fn log_until(race: &mut Child, words: &str) {
    let (mut stderr, mut log) = (BufReader::new(race.stderr.as_mut().unwrap()), String::new());
    while !log.contains(words) {
        assert!(stderr.read_line(&mut log).unwrap() > 0, "{log}");
    }
}

#[test]
fn copies_take_the_idle_cores() {
    let rule = "[[rule]]\nname = 'one'\nengines = [{ engine = 'walk' }]";
    let folder = folder(&format!("spares = ['walk']\nlongest-turn = '20ms'\n{rule}"));
    let race = start(&folder, "counter.pnml", &["--jobs", "3"]);
    eventually("three walks", || (processes(&folder).len() == 4).then_some(()));
    kill(id(&race), Signal::SIGTERM).unwrap();
    assert_eq!(finish(&folder, race).status, 130);
}

#[test]
fn a_reinforcement_waits_for_its_time_or_for_the_others_to_give_up() {
    for (script, after, status) in [("sleep 600", "1h", 3), ("sleep 600", "50ms", 1), ("true", "1h", 1)] {
        let late = format!(
            "[[reinforcement]]\nname = 'late'\nafter = '{after}'\nengines = [{{ engine = 'search' }}]"
        );
        let folder = folder(&outside("tool", script, &late));
        let time = if status == 3 { "300ms" } else { "60s" };
        let run = finish(&folder, start(&folder, "table.pnml", &["--time", time]));
        assert_eq!(run.status, status, "{script} {after}");
    }
}

#[test]
fn a_spent_engine_does_not_start_again_on_a_task_that_is_no_easier() {
    let late = "[[reinforcement]]\nname = 'late'\nafter = '1h'\nengines = [{ engine = 'rewrite' }]";
    let tool = outside("tool", "echo >> \"$MARK/starts\"; sleep 0.05", late);
    for (longest_turn, starts) in [("20ms", 1), ("1h", 2)] {
        let folder = folder(&format!("longest-turn = '{longest_turn}'\n{tool}"));
        let arguments = ["check", "table.pnml", "-q", "EF (eat0 >= 1 and eat0 >= 2)"];
        finish(&folder, command(&folder, &arguments).spawn().unwrap());
        assert_eq!(fs::read(folder.path("starts")).unwrap().len(), starts, "{longest_turn}");
    }
}

#[test]
fn a_worker_that_was_crowded_out_comes_back_when_there_is_room() {
    // `tail` holds 30 MB until its reader goes.
    let script = "[ -e \"$MARK/enough\" ] && exec echo FORMULA ReachabilityDeadlock TRUE; \
                  head -c 30000000 /dev/zero | tail | until [ -e \"$MARK/enough\" ]; do sleep 0.1; done";
    let tools = ["a", "b", "c", "d", "e"].map(|name| outside(name, script, "trusted = true"));
    let folder = folder(&tools.concat());
    let mut race = start(&folder, "counter.pnml", &["--jobs", "5", "--memory", "180M", "-vv"]);
    log_until(&mut race, "is evicted");
    fs::write(folder.path("enough"), "").unwrap();
    let run = finish(&folder, race);
    assert_eq!(run.status, 1, "{}", run.stderr);
}

#[test]
fn copies_go_on_where_the_original_has_filled_the_memory() {
    let script = "[ -e \"$MARK/full\" ] && exec echo FORMULA ReachabilityDeadlock TRUE; \
                  touch \"$MARK/full\"; ulimit -v 4000000; exec tail /dev/zero";
    for (spares, status) in [("", 3), ("'tool'", 1)] {
        let tool = outside("tool", script, "trusted = true");
        let folder = folder(&format!("longest-turn = '1ms'\nspares = [{spares}]\n{tool}"));
        let run = finish(&folder, start(&folder, "counter.pnml", &["--jobs", "1", "--memory", "100M"]));
        assert_eq!(run.status, status, "{}", run.stdout);
    }
}
