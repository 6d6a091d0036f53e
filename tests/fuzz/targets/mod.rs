//! An entry for each parser, shared by the fuzzer and by the test that replays `inputs/`. None may panic or hang.

mod exercise;
mod portfolio;

use std::sync::LazyLock;

use petrace_config::read_profile;
use petrace_contract::{Engine, OptionKind, OptionSpec, Role};
use petrace_formats::{
    Diagnostic, Extension, Logic, Model, Reader, Source, Syntax, read_contest_properties, read_net,
    recover_properties,
};

/// A name, and a function that tells whether the input was accepted.
pub type Target = (&'static str, fn(&[u8]) -> bool);

/// Each has a line in `run` too, and a folder in `inputs/`.
pub const TARGETS: &[Target] = &[
    ("pnml", |bytes| net(bytes, Syntax::Xml)),
    ("symmetric", |bytes| net(bytes, Syntax::Xml)),
    ("tina", |bytes| net(bytes, Syntax::Tina)),
    ("lola", |bytes| net(bytes, Syntax::Lola)),
    ("helena", |bytes| net(bytes, Syntax::Helena)),
    ("refnet", |bytes| net(bytes, Syntax::Refnet)),
    ("renew", |bytes| net(bytes, Syntax::Renew)),
    ("renew-pnml", |bytes| net(bytes, Syntax::Xml)),
    ("properties", properties),
    ("helena-properties", properties),
    ("contest", contest_formulas),
    ("profile", |bytes| shown(read_profile(&text(bytes), &[ENGINE])).is_some()),
    ("container", container),
    ("trace", portfolio::trace),
    ("results", portfolio::results),
    ("oracle", portfolio::oracle),
    ("frames", portfolio::frames),
];

/// What properties and traces speak of: a P/T net, a coloured one, one with data, and a reference net.
static MODELS: LazyLock<[Model; 4]> = LazyLock::new(|| {
    [
        include_str!("../../../examples/mutex.pnml"),
        include_str!("../../../examples/philosophers.pnml"),
        include_str!("../inputs/helena/seed-nodes.lna"),
        include_str!("../../../examples/messages.refnet"),
    ]
    .map(|net| read_net(&Source::from_text("net", net)).unwrap())
});

/// With an option of each kind. The real engines would take minutes to build.
const ENGINE: Engine = Engine {
    name: "search",
    family: "explicit",
    summary: "",
    role: Role::Solver,
    questions: &[],
    accepts: &[],
    requires: &[],
    options: &[
        OptionSpec { name: "stubborn", summary: "", kind: OptionKind::Flag { default: true } },
        OptionSpec { name: "restarts", summary: "", kind: OptionKind::Number { default: 8 } },
        OptionSpec { name: "order", summary: "", kind: OptionKind::Choice(&["depth-first", "best-first"]) },
    ],
    cores: 1,
    techniques: &[],
    run: |_, _| Ok(()),
};

fn text(bytes: &[u8]) -> Source {
    Source::from_text("input", String::from_utf8_lossy(bytes))
}

/// An error is rendered, since its position may be what is wrong.
fn shown<T>(result: Result<T, Diagnostic>) -> Option<T> {
    result.inspect_err(|error| assert!(!error.to_string().is_empty() && !error.help().is_empty())).ok()
}

/// As an editor reads it, which goes on after an error.
fn net(bytes: &[u8], syntax: Syntax) -> bool {
    let ignore = vec![Extension::Time, Extension::Priorities, Extension::Data];
    let source = text(bytes);
    let read = Reader { ignore, mentions: true, ..Reader::default() }.recover_as(&source, syntax);
    assert!(read.value.mentions.iter().all(|mention| source.text().get(mention.span.clone()).is_some()));
    shown(read.into_result()).map(|model| exercise::model(&model)).is_some()
}

fn container(bytes: &[u8]) -> bool {
    let source = shown(Source::from_bytes("input", bytes.to_vec()));
    source.and_then(|source| shown(read_net(&source)).map(|_| source.content())).is_some()
}

fn on_each_model(accepts: impl Fn(&Model) -> Option<()>) -> bool {
    MODELS.iter().filter_map(accepts).count() > 0
}

fn properties(bytes: &[u8]) -> bool {
    on_each_model(|model| {
        let read = shown(recover_properties(&[text(bytes)], model).into_result())?;
        exercise::properties(&read.properties, model);
        Some(())
    })
}

fn contest_formulas(bytes: &[u8]) -> bool {
    let logic = [None, Some(Logic::Ctl), Some(Logic::Ltl), Some(Logic::Bound)][bytes.len() % 4];
    on_each_model(|model| {
        let read = |logic| shown(read_contest_properties(&text(bytes), model, logic));
        exercise::properties(&read(logic).or_else(|| read(None))?, model);
        Some(())
    })
}
