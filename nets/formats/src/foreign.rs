//! Files that people take for a net, but that are something else. Each is named for what it is, with the way to get
//! a net from it.

use crate::xml::Element;
use crate::{Diagnostic, Source, comments};

/// What a file is, and the next step.
type Kind = (&'static str, &'static str);

const EXPORT: &str = "export the net from your editor as PNML";
const DISCOVER: &str = "discover a net from it with ProM or pm4py, and save that as PNML";
const PICTURE: &str = "a picture does not hold the net: export it from its editor as PNML";
const UNPACK: &str = "unpack it, and name the net inside; gzip and tar need no unpacking";

const SIGNATURES: [(&[u8], Kind); 12] = [
    (b"\x89PNG", ("a PNG picture", PICTURE)),
    (b"\xff\xd8\xff", ("a JPEG picture", PICTURE)),
    (b"GIF87a", ("a GIF picture", PICTURE)),
    (b"GIF89a", ("a GIF picture", PICTURE)),
    (b"%PDF-", ("a PDF document", PICTURE)),
    (b"%!PS", ("a PostScript picture", PICTURE)),
    (b"PK\x03\x04", ("a zip archive or an office document", UNPACK)),
    (b"7z\xbc\xaf", ("a 7z archive", UNPACK)),
    (b"\xfd7zXZ", ("an xz archive", UNPACK)),
    (b"\x28\xb5\x2f\xfd", ("a Zstandard archive", UNPACK)),
    (b"BZh91AY", ("a bzip2 archive", UNPACK)),
    (b"\xac\xed\x00\x05", ("a serialised Java object", EXPORT)),
];

pub fn in_bytes(name: &str, bytes: &[u8]) -> Option<Diagnostic> {
    let (what, help) = match bytes {
        [0x80, 2..=5, ..] => ("a Python pickle", "load it in Python, and save the net with pm4py.write_pnml"),
        _ if let Some(&(_, kind)) = SIGNATURES.iter().find(|(start, _)| bytes.starts_with(start)) => kind,
        // Not even UTF-16 has three zero bytes in a row.
        _ if bytes[..bytes.len().min(1024)].windows(3).any(|run| run == [0; 3]) => {
            ("a binary file", "export the net from your editor as PNML, in UTF-8")
        }
        _ => return None,
    };
    Some(Diagnostic::new(name, &not_a_net(what), help))
}

/// For a root element that is not that of a net.
pub fn in_xml(root: Element) -> Diagnostic {
    let (what, help) = match root.name {
        "definitions" => {
            ("a BPMN model", "convert it with ProM or pm4py.convert_to_petri_net, and save the net as PNML")
        }
        "log" => ("an event log in XES", DISCOVER),
        "WorkflowLog" => ("an event log in MXML", DISCOVER),
        "ptml" => ("a process tree", "convert it with pm4py.convert_to_petri_net, and save the net as PNML"),
        "svg" => ("an SVG picture", PICTURE),
        "mxfile" | "mxGraphModel" | "graphml" => {
            ("a drawing of a graph", "draw the net in a Petri net editor")
        }
        "html" | "HTML" => ("a web page", "if you downloaded the net, download the raw file instead"),
        "property-set" => ("a file of properties", "name the net as well"),
        "Snoopy" => return unread(root, "Snoopy", "in Snoopy, choose File > Export, and then PNML"),
        "workspaceElements" => {
            return unread(
                root,
                "CPN Tools",
                "its inscriptions are programs: model it as a symmetric net in PNML",
            );
        }
        other => {
            return root.error(format!("this is not a PNML file: its root element is <{other}>"), EXPORT);
        }
    };
    root.error(not_a_net(what), help)
}

/// For a text in none of the syntaxes of nets. `None` if it may well hold properties.
pub fn in_text(source: &Source) -> Option<Diagnostic> {
    let text = comments::skip(source.text(), comments::SLASHES);
    let first = text.split_whitespace().next().unwrap_or_default();
    let (message, help) = if text.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"')) {
        (not_a_net("JSON"), EXPORT)
    } else if matches!(first.split('{').next(), Some("digraph" | "strict" | "graph")) && text.contains('{') {
        (not_a_net("a Graphviz drawing"), PICTURE)
    } else if is_table(text) {
        (not_a_net("a table, such as an event log in CSV"), DISCOVER)
    } else {
        return None;
    };
    let start = source.text().len() - text.len();
    Some(source.error(start..start + first.len(), message, help))
}

fn not_a_net(what: &str) -> String {
    format!("this is {what}, not a Petri net")
}

fn unread(root: Element, tool: &str, help: &str) -> Diagnostic {
    root.error(format!("this is a net in {tool}'s own format, which is not read"), help)
}

/// Whether the text opens with a row of column names, and another row. No statement of properties looks so.
fn is_table(text: &str) -> bool {
    let mut lines = text.split(['\n', '\r']).filter(|line| !line.trim().is_empty());
    let (Some(header), Some(row)) = (lines.next(), lines.next()) else { return false };
    let is_plain = |each: char| each.is_alphanumeric() || " \"_:.-/@".contains(each);
    let is_name =
        |name: &str| name.chars().all(is_plain) && !name.trim().ends_with(':') && !name.contains(": ");
    let opens_statement =
        matches!(header.split_whitespace().next(), Some("weak" | "strong" | "fair" | "allow"));
    let splits = |separator: char| {
        let names: Vec<_> = header.split(separator).collect();
        // A tab or a semicolon may also stand in a formula, or end one.
        let fewest = if separator == ',' { 2 } else { 3 };
        names.iter().filter(|name| !name.trim().is_empty()).count() >= fewest
            && names.iter().all(|name| is_name(name))
            && (separator == ',' || !header.contains("deadlock"))
            && row.split(separator).count() >= names.len()
    };
    !opens_statement && [',', ';', '\t'].into_iter().any(splits)
}
