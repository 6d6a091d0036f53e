//! Generated nets as files, for tests and benchmarks that run the binary.

use std::fmt::Write;

use petrace_model::ArcKind;

use crate::Sketch;

pub fn to_pnml(sketch: &Sketch) -> String {
    let mut page = String::new();
    let label = |tag: &str, text: &dyn std::fmt::Display| format!("<{tag}><text>{text}</text></{tag}>");
    for (place, name) in sketch.net.places.iter().zip(&sketch.names.places) {
        let marking = if place.initial > 0 { label("initialMarking", &place.initial) } else { String::new() };
        let capacity = place.capacity.map(|capacity| label("capacity", &capacity)).unwrap_or_default();
        _ = writeln!(
            page,
            r#"<place id="{}">{}{marking}{capacity}</place>"#,
            name.id,
            label("name", &name.id)
        );
    }
    for name in &sketch.names.transitions {
        _ = writeln!(page, r#"<transition id="{}">{}</transition>"#, name.id, label("name", &name.id));
    }
    for (number, (transition, connection)) in sketch.net.connections().enumerate() {
        let (place, transition) =
            (&sketch.names.places[connection.place].id, &sketch.names.transitions[transition].id);
        for (index, (kind, weight)) in connection.arcs().enumerate() {
            let (source, target) =
                if kind == ArcKind::Output { (transition, place) } else { (place, transition) };
            let kind = match kind {
                ArcKind::Input | ArcKind::Output => "",
                ArcKind::Read => r#"<type value="read"/>"#,
                ArcKind::Inhibitor => r#"<type value="inhibitor"/>"#,
                ArcKind::Reset => r#"<type value="reset"/>"#,
            };
            let weight = label("inscription", &weight);
            _ = writeln!(
                page,
                r#"<arc id="arc{number}.{index}" source="{source}" target="{target}">{weight}{kind}</arc>"#
            );
        }
    }
    format!(
        r#"<?xml version="1.0"?>
<pnml xmlns="http://www.pnml.org/version-2009/grammar/pnml">
<net id="net" type="http://www.pnml.org/version-2009/grammar/ptnet"><page id="page">
{page}</page></net></pnml>
"#
    )
}
