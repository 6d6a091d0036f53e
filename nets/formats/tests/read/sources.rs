use fastrand::Rng;
use petrace_formats::{Content, Source, read_net};

use crate::SAMPLES;

const CAFE: &str = SAMPLES[0];

/// The same document, as another editor or system might have saved it.
fn resaved(text: &str, random: &mut Rng) -> Vec<u8> {
    let line_end = random.choice(["\n", "\r\n", "\r", " \t\n\n", " "]).unwrap();
    let text = match random.u8(..4) {
        0 => text.replace('\"', "'"),
        1 => text.replace("<text>", "<text>\n  ").replace("/>", "\n/>"),
        2 => text.replace("=\"", " =\t\" ").replace(" UTF-8", "UTF-8"),
        _ => text.to_owned(),
    };
    let text = format!("{}{text}\n\n", random.choice(["", "\n \n"]).unwrap()).replace('\n', line_end);
    let declaring = |encoding| text.replace("UTF-8", encoding);
    let utf16 = |start: &str, bytes: fn(u16) -> [u8; 2]| {
        format!("{start}{}", declaring("UTF-16").trim_start()).encode_utf16().flat_map(bytes).collect()
    };
    match random.u8(..8) {
        0 => format!("\u{feff}{text}").into(),
        1 => utf16("\u{feff}", u16::to_le_bytes),
        2 => utf16("\u{feff}", u16::to_be_bytes),
        3 => utf16("", u16::to_le_bytes),
        4 => encoding_rs::WINDOWS_1252.encode(&declaring("ISO-8859-1")).0.into_owned(),
        5 => encoding_rs::MACINTOSH.encode(&declaring("macintosh")).0.into_owned(),
        6 => declaring("UTF-16").into(),
        _ => text.into(),
    }
}

#[test]
fn encodings_line_ends_and_spacing_read_like_a_clean_file() {
    let read = |bytes: Vec<u8>| {
        let model = Source::from_bytes("net", bytes).and_then(|source| read_net(&source));
        let model = model.unwrap_or_else(|error| panic!("{error}"));
        let words =
            model.nodes().map(|node| model.label(node)).map(|label| (label.id.clone(), label.name.clone()));
        let words: Vec<_> = words.collect();
        let queries: Vec<_> =
            model.embedded.into_iter().map(|each| each.ok().map(|each| each.query)).collect();
        (model.net, words, queries, model.title, model.drawing, model.assumptions, model.cases)
    };
    let mut random = Rng::with_seed(1);
    for sample in SAMPLES {
        let clean = read(sample.into());
        (0..100).for_each(|_| assert_eq!(read(resaved(sample, &mut random)), clean));
    }
}

#[test]
fn undecodable_bytes_are_refused() {
    let error = Source::from_bytes("file", b"EF p > 0\nEF caf\xe9 > 0".to_vec()).unwrap_err();
    assert_eq!((error.message(), error.line(), error.column()), ("this is not UTF-8 text", Some(2), Some(7)));
    let error = Source::from_bytes("file", CAFE.replace("UTF-8", "Morse").into()).unwrap_err();
    assert!(error.message().contains("unknown encoding"));
}

#[test]
fn a_missing_file_is_named() {
    let error = Source::read("no/such.pnml".as_ref()).unwrap_err();
    assert_eq!((error.file(), error.line()), ("no/such.pnml", None));
    assert!(error.to_string().starts_with("error: cannot read no/such.pnml"));
}

#[test]
fn content_is_told_from_the_text() {
    for (text, content) in [
        (CAFE, Content::Net),
        ("<definitions/>", Content::Net),
        ("\n", Content::Net),
        ("<?xml version='1.0'?><!-- <pnml> --><property-set/>", Content::Properties),
        ("AG p <= 1", Content::Properties),
        ("<> p > 1", Content::Properties),
    ] {
        assert_eq!(Source::from_text("file.xml", text).content(), content, "{text}");
    }
}

#[test]
fn a_diagnostic_shows_the_line_and_the_next_step() {
    let error = Source::from_text("a.props", "one\r\nthé two\r\n").error(10..13, "what", "next");
    let expected = "error: what\n --> a.props:2:5\n  |\n2 | thé two\n  |     ^^^\n  |\n  = help: next";
    assert_eq!(error.to_string(), expected);
}

#[test]
fn a_huge_line_is_cut_and_control_characters_are_disarmed() {
    let text = format!("{0}\u{1b}[2J\u{9b}{0}", "é".repeat(100_000));
    let shown = Source::from_text("\u{7}", text).error(200_000..200_004, "a\u{1b}\nb", "\u{1b}").to_string();
    assert!(shown.len() < 1000 && shown.contains(":1:100001\n"), "{shown}");
    assert!(!shown.contains(|character: char| character.is_control() && character != '\n'));
}

#[test]
fn an_error_cannot_reverse_the_direction_of_writing() {
    let turned = "a\u{202e}b\u{2067}c";
    let shown = Source::from_text(turned, turned).error(0..1, turned, turned).to_string();
    assert_eq!(shown.matches("a\u{fffd}b\u{fffd}c").count(), 4, "{shown}");
}

#[test]
fn a_truncated_net_is_always_refused() {
    for (end, _) in CAFE.trim_end().char_indices() {
        let error = read_net(&Source::from_text("cut", &CAFE[..end])).unwrap_err();
        assert!(error.to_string().contains("cut:"), "{error}");
    }
}
