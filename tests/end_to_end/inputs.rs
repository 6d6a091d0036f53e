//! The ways in which a net may arrive, and the options for reading it.

use std::fs::{self, File};

use crate::support::{Folder, Run};

#[test]
fn a_folder_and_the_standard_input_stand_for_a_file() {
    let folder = Folder::new();
    fs::copy(folder.path("mutex.pnml"), folder.path("model.pnml")).unwrap();
    let expected = folder.run(&["states", "mutex.pnml", "--json"]).stdout;
    assert_eq!(folder.run(&["states", ".", "--json"]).stdout, expected);
    let mut command = folder.command(&["states", "-", "--json"]);
    let piped = Run::from(command.stdin(File::open(folder.path("mutex.pnml")).unwrap()).output().unwrap());
    assert_eq!((piped.status, piped.stdout), (0, expected));
}

#[test]
fn a_parameter_and_an_ignored_extension_reach_the_reader() {
    let net = "<pnml><constant name='N' value='1'/><net id='C' active='true'>
        <place id='p' name='p' initialMarking='N'/><transition id='t' name='t'/>
        <arc source='p' target='t' type='timed' inscription='[1,2]'/></net></pnml>";
    let folder = Folder::new().with("net.tapn", net);
    let refused = folder.run(&["states", "net.tapn"]);
    assert!(refused.status == 2 && refused.stderr.contains("--ignore time"), "{}", refused.stderr);
    let (status, output) = folder.json(&["states", "net.tapn", "--ignore", "time", "-D", "N=4"]);
    assert_eq!((status, output["states"].as_str()), (0, Some("5")));
    assert_eq!(folder.run(&["states", "net.tapn", "--ignore", "time", "-D", "N=4", "-D", "N=5"]).status, 2);
}

#[test]
fn a_log_beside_a_net_is_not_taken_for_its_properties() {
    let folder = Folder::new().with("log.csv", "case,activity\n1,pay\n");
    let run = folder.run(&["check", "mutex.pnml", "log.csv"]);
    assert!(run.status == 2 && run.stderr.contains("event log") && !run.stdout.is_empty(), "{}", run.stderr);
}
