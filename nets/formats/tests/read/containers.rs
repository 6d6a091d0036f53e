//! Nets in archives, and files that are no nets at all.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use petrace_formats::{Content, Source, read_net};

use crate::pnml;

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Each file holds its own path.
fn tar(paths: &[&str]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for path in paths {
        let mut header = tar::Header::new_gnu();
        header.set_size(path.len() as u64);
        archive.append_data(&mut header, path, path.as_bytes()).unwrap();
    }
    archive.into_inner().unwrap()
}

#[test]
fn gzip_and_tar_are_unpacked() {
    let net = pnml("");
    assert_eq!(Source::from_bytes("a", gzip(net.as_bytes())).unwrap(), Source::from_text("a", net));
    let archive = tar(&["Toy/iscolored", "Toy/._model.pnml", "Toy/model.pnml", "Toy/UpperBounds.xml"]);
    for bytes in [gzip(&archive), archive] {
        let expected = Source::from_text("Toy.tgz/Toy/model.pnml", "Toy/model.pnml");
        assert_eq!(Source::from_bytes("Toy.tgz", bytes).unwrap(), expected);
    }
}

#[test]
fn an_archive_must_be_whole_and_hold_one_model() {
    let whole = gzip(&tar(&["model.pnml"]));
    for (bytes, words) in [
        (tar(&["notes.txt"]), "holds no model.pnml"),
        (tar(&["a/model.pnml", "b/model.pnml"]), "more than one"),
        (whole[..whole.len() - 4].to_vec(), "cannot unpack"),
    ] {
        let error = Source::from_bytes("file", bytes).unwrap_err();
        assert!(error.message().contains(words), "{error}");
    }
}

#[test]
fn a_small_file_cannot_unpack_without_end() {
    let mut header = tar::Header::new_gnu();
    header.set_size(2 << 30);
    header.set_path("zeros").unwrap();
    header.set_cksum();
    let bytes = [gzip(header.as_bytes()), gzip(&[0; 1 << 20]).repeat(1 << 10)].concat();
    let error = Source::from_bytes("file", bytes).unwrap_err();
    assert!(error.message().contains("more than 1 GiB"), "{error}");
}

#[test]
fn files_of_other_kinds_are_named_and_never_taken_for_properties() {
    let cases: &[(&[u8], &str)] = &[
        (b"\x89PNG\r\n\x1a\n", "PNG"),
        (b"\xff\xd8\xff\xe0", "JPEG"),
        (b"%PDF-1.7\n", "PDF"),
        (b"PK\x03\x04", "zip"),
        (b"\x80\x04\x95", "pickle"),
        (b"\x7fELF\x02\x01\0\0\0\0", "binary"),
        (b"<bpmn:definitions xmlns:bpmn='x'/>", "BPMN"),
        (&gzip(b"<?xml version='1.0'?><log/>"), "XES"),
        (b"<!DOCTYPE svg><svg/>", "SVG"),
        (b"<!DOCTYPE html>\n<html lang=en><br>", "web page"),
        (b"<workspaceElements/>", "CPN Tools"),
        (b"<Snoopy/>", "Snoopy"),
        (b"<project><target/></project>", "<project>"),
        (b"case,activity\r\n1,pay\r\n", "CSV"),
        (b"\"case:concept:name\";\"Start time\";cost\n1;9:30;2,5\n", "CSV"),
        (b"{ \"places\": [] }", "JSON"),
        (b"digraph G {\n}", "Graphviz"),
    ];
    for (bytes, words) in cases {
        let source = Source::from_bytes("file", bytes.to_vec());
        assert!(source.iter().all(|source| source.content() == Content::Net), "{words}");
        let error = source.and_then(|source| read_net(&source)).unwrap_err();
        assert!(error.message().contains(words) && !error.help().is_empty(), "{error}");
    }
    for text in [
        "weak fair a, b\nweak fair c, d",
        "a:\tAG\ttrue\nb:\tEF\ttrue",
        "graph: EF p > 0\n# {",
        "# a, b\n# c, d",
    ] {
        assert_eq!(Source::from_text("file", text).content(), Content::Properties, "{text}");
    }
}
