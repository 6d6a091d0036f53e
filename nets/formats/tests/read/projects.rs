//! The files that TAPAAL and GreatSPN save, and their parameters.

use petrace_formats::{Extension, Logic, Node, Point, Reader, Source, read_net, read_properties};
use petrace_model::Net;

use crate::{assert_refused, outline, pnml, read_with};

const TAPAAL: &str = include_str!("../fixtures/components.tapn");
const GREATSPN: &str = include_str!("../fixtures/pool.PNPRO");

fn setting(name: &str, value: &str) -> Reader {
    Reader { parameters: vec![(name.into(), value.into())], ..Reader::default() }
}

#[test]
fn components_are_glued_by_their_shared_nodes() {
    let model = read_with(Reader::default(), TAPAAL);
    let expected = [
        "buffer=1 Maker.idle=2 Eater.idle=0",
        "hand: Maker.idle -> Eater.idle",
        "Maker.make: Maker.idle*2 -> buffer*2",
        "Eater.eat: buffer Eater.idle<3 ->",
    ];
    assert_eq!(outline(&model), expected);
    let shown: Vec<_> = model.nodes().map(|node| model.label(node).shown()).collect();
    assert_eq!(shown, ["buffer", "Maker.idle", "Eater.idle", "hand", "make", "eat"]);
    assert_eq!(model.assumptions, ["transitions without arcs are left out, as TAPAAL does"]);
    let heights = [1, 2].map(|place: usize| model.drawing.centres[&Node::Place(place.into())].y);
    assert!(heights[0] + 100.0 < heights[1]);
    assert_eq!(outline(&read_with(setting("Batch", "5"), TAPAAL))[2], "Maker.make: Maker.idle*5 -> buffer*5");
}

#[test]
fn embedded_queries_are_read_in_both_forms() {
    let model = read_with(Reader::default(), TAPAAL);
    let [text, formula, linear, broken] = &model.embedded[..] else { panic!("{:?}", model.embedded) };
    let same = "AG (buffer <= 3 or \"Maker.idle\" = 0)\nEF fireable(eat)\nA X deadlock";
    let same = read_properties(&[Source::from_text("same", same)], &model).unwrap().properties;
    assert_eq!(text.as_ref().unwrap().query, same[0].query);
    assert_eq!(formula.as_ref().unwrap().query, same[1].query);
    let linear = linear.as_ref().unwrap();
    assert_eq!((&*linear.name, linear.logic), ("next", Logic::Ltl));
    assert!(broken.as_ref().unwrap_err().message().contains("Spare.idle"));

    let some_run = read_with(Reader::default(), &TAPAAL.replace("all-paths", "exists-path"));
    assert!(some_run.embedded[2].as_ref().unwrap_err().message().contains("some run"));
    let game = read_with(Reader::default(), &TAPAAL.replace("isGame=\"false\"", "isGame=\"true\""));
    assert!(
        game.embedded.iter().all(|query| query.as_ref().is_err_and(|error| error.message().contains("game")))
    );
}

#[test]
fn time_is_told_from_the_content() {
    let plain = outline(&read_with(Reader::default(), TAPAAL));
    for (untimed, timed) in
        [("&lt; inf", "»&lt;= Batch"), ("[0,inf):1", "»[1,2]:1"), ("urgent=\"false", "urgent=\"»true")]
    {
        let text = TAPAAL.replacen(untimed, timed, 1);
        assert_refused(&text, "--ignore time", read_net);
        let ignoring = Reader { ignore: vec![Extension::Time], ..Reader::default() };
        let model = read_with(ignoring, &text.replace('»', ""));
        assert_eq!((outline(&model), &*model.assumptions[0]), (plain.clone(), "time is ignored"));
    }
}

#[test]
fn the_flat_nets_of_the_engines_keep_their_names() {
    let text = "<pnml><net id='All' type='P/T net'><place id='p' name='p' initialMarking='1'/>
        <place id='q' name='q'/><transition id='t' name='t'/>
        <transportArc source='p' transition='t' target='q' inscription='[0, inf)' weight='2'/>
        <outputArc source='t' target='p' inscription='1' weight='3'/>
        <inhibitorArc source='q' target='t'><inscription><value>4</value></inscription></inhibitorArc></net></pnml>";
    assert_eq!(outline(&read_with(Reader::default(), text)), ["p=1 q=0", "t: p*2 q<4 -> p*3 q*2"]);
}

#[test]
fn colours_count_unless_the_file_denies_them() {
    let dots =
        "<structure><numberof><subterm><numberconstant value='2'><positive/></numberconstant></subterm>
        <subterm><useroperator declaration='dot'/></subterm></numberof></structure>";
    let net = |is_coloured: bool| {
        let text = format!(
            "<pnml><net id='N' active='true'><place id='p' name='p' initialMarking='2'>
             <type><structure><usersort declaration='dot'/></structure></type>
             <hlinitialMarking>{dots}</hlinitialMarking></place></net>
             <declaration><structure><declarations><namedsort id='dot' name='dot'><dot/></namedsort></declarations>
             </structure></declaration><feature isColored='{is_coloured}'/></pnml>"
        );
        read_with(Reader::default(), &text)
    };
    assert_eq!(outline(&net(false)), ["N.p=2"]);
    let Net::Coloured(coloured) = &*net(true).net else { panic!("not coloured") };
    assert_eq!(coloured.token_range(&coloured.places[0].initial), (2, 2));
}

#[test]
fn constants_and_templates_are_evaluated() {
    let model = read_with(Reader::default(), GREATSPN);
    assert_eq!(outline(&model), ["free=7 busy=0", "take: free*2 busy<3 -> busy", "give: busy -> free*2"]);
    assert_eq!(model.title.as_deref(), Some("Pool"));
    assert_eq!(model.assumptions[0], "K = 2, as last set in the editor");
    assert_eq!(model.drawing.centres[&Node::Place(0.into())], Point { x: 54.0, y: 90.0 });
    let set = read_with(setting("K", "3"), GREATSPN);
    assert_eq!((&*outline(&set)[0], set.assumptions.len()), ("free=9 busy=0", model.assumptions.len() - 1));
}

#[test]
fn what_a_project_has_beyond_a_plain_net_is_refused() {
    for (plain, other, words) in [
        (" last-binding=\"2\"", "", "-D K="),
        ("mult=\"K\"", "mult=\"»#busy\"", "depends on the marking"),
        ("mult=\"K\"", "mult=\"»Max[K, 1]\"", "whole number"),
        ("mult=\"K\"", "mult=\"»N / 2\"", "remainder"),
        ("mult=\"K\"", "mult=\"»1 - N\"", "negative"),
        ("mult=\"K\"", "mult=\"rate\"", "whole number"),
        ("mult=\"K\"", "mult=\"»M\"", "no constant `M`"),
        ("(K + 1) * 2 + 1", "N", "defined by itself"),
        ("name=\"busy\"", "name=\"busy\" domain=\"»C\"", "PNML"),
        ("name=\"busy\"", "name=\"busy\" type=\"»CONTINUOUS\"", "CONTINUOUS"),
        ("type=\"IMM\"", "type=\"IMM\" guard=\"»#busy > 1\"", "--ignore data"),
        ("<measures", "<»gspn name='Other'/><measures", "several nets"),
        ("<measures", "<»multinet/><measures", "not read"),
    ] {
        assert_refused(&GREATSPN.replacen(plain, other, 1), words, read_net);
    }
}

#[test]
fn a_parameter_that_the_net_lacks_is_refused_in_every_format() {
    for (text, help) in [
        (GREATSPN, "it has `rate`, `N`, `K`"),
        (TAPAAL, "did you mean `Batch`?"),
        (&pnml(""), "no parameters"),
        ("tr t p -> q\n", "no parameters"),
        ("PLACE p; MARKING p;", "no parameters"),
    ] {
        assert_refused(text, "no parameter `batch`", |source| setting("batch", "1").read(source));
        assert_refused(text, help, |source| setting("batch", "1").read(source));
    }
    assert_refused(GREATSPN, "cannot be `1.5`", |source| setting("K", "1.5").read(source));
}
