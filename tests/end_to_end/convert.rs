//! `petrace convert`.

use std::fs;

use crate::support::Folder;

const SHOP: &str =
    "net shop\npl stock : {<script>} (2)\ntr sell stock closed?-1 -> sold\ntr shut sold*2 -> closed";

const TABLE: &str = r#"<pnml><net id="n"><page id="g">
<place id="fork"><type><structure><usersort declaration="seat"/></structure></type>
<hlinitialMarking><structure><all><usersort declaration="seat"/></all></structure></hlinitialMarking></place>
<transition id="take"/>
<arc source="fork" target="take"><hlinscription><structure><variable refvariable="x"/></structure></hlinscription></arc>
</page><declaration><structure><declarations>
<namedsort id="seat"><finiteintrange start="2" end="4"/></namedsort>
<variabledecl id="x"><usersort declaration="seat"/></variabledecl>
</declarations></structure></declaration></net></pnml>"#;

#[test]
fn the_extension_or_the_option_chooses_the_format() {
    let folder = Folder::new().with("shop.net", SHOP).with("shop.pnml", "an old file");
    let run = folder.run(&["convert", "shop.net", "-o", "shop.pnml"]);
    assert_eq!((run.status, &*run.stdout, &*run.stderr), (0, "", ""));
    assert_eq!(folder.json(&["states", "shop.pnml"]).1["states"], "4");
    for (format, opening) in [("net", "net shop"), ("dot", "digraph"), ("svg", "<svg")] {
        assert!(folder.run(&["convert", "shop.pnml", "--to", format]).stdout.contains(opening), "{format}");
    }
    assert_eq!(folder.run(&["convert", "shop.net", "-o", "shop.png"]).status, 2);
}

#[test]
fn a_change_in_behaviour_is_loud() {
    let folder = Folder::new().with("shop.net", SHOP);
    assert!(folder.run(&["convert", "shop.net", "--to", "lola"]).stderr.starts_with("WARNING"));
    let (_, object) = folder.json(&["convert", "shop.net", "--to", "lola"]);
    assert_eq!(object["losses"][0]["changes_behaviour"], true);
    assert!(object["text"].as_str().unwrap().contains("TRANSITION sell"));
}

#[test]
fn a_coloured_net_is_unfolded_on_request() {
    let folder = Folder::new().with("table.pnml", TABLE).with("table.net", "an old file");
    let written = || fs::read_to_string(folder.path("table.net")).unwrap();
    let run = folder.run(&["convert", "table.pnml", "-o", "table.net"]);
    assert!(run.status == 2 && run.stderr.contains("--unfold") && written() == "an old file");
    assert_eq!(folder.run(&["convert", "table.pnml", "-o", "table.net", "--unfold"]).status, 0);
    assert!(
        written().contains("pl fork_4 (1)\n") && written().contains("tr take_3 fork_3 ->\n"),
        "{}",
        written()
    );
    assert_eq!(folder.json(&["states", "table.net"]).1["states"], "8");
}
