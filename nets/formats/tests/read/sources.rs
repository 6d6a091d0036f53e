use petrace_formats::{Content, Source, read_net};

const CAFE: &str = include_str!("../fixtures/cafe.pnml");

#[test]
fn encodings_and_line_ends_read_like_a_clean_file() {
    let read = |bytes: Vec<u8>| {
        let model = read_net(&Source::from_bytes("cafe", bytes).unwrap()).unwrap();
        (model.net, model.names.places.iter().map(|label| label.shown().to_owned()).collect::<Vec<_>>())
    };
    let declaring = |encoding| CAFE.replace("UTF-8", encoding);
    let utf16 = |bom: &str, bytes: fn(u16) -> [u8; 2]| {
        format!("{bom}{}", declaring("UTF-16")).encode_utf16().flat_map(bytes).collect()
    };
    let variants: [Vec<u8>; 9] = [
        CAFE.replace('\n', "\r\n").into(),
        CAFE.replace('\n', "\r").into(),
        format!("\u{feff}{CAFE}").into(),
        format!("\n \n{CAFE}\n\n").into(),
        utf16("\u{feff}", u16::to_le_bytes),
        utf16("\u{feff}", u16::to_be_bytes),
        utf16("", u16::to_le_bytes),
        declaring("ISO-8859-1").chars().map(|character| character as u8).collect(),
        declaring("UTF-16").into(),
    ];
    for variant in variants {
        assert_eq!(read(variant), read(CAFE.into()));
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
fn a_truncated_net_is_always_refused() {
    for (end, _) in CAFE.trim_end().char_indices() {
        let error = read_net(&Source::from_text("cut", &CAFE[..end])).unwrap_err();
        assert!(error.to_string().contains("cut:"), "{error}");
    }
}
