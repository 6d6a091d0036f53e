//! The readers, through their public behaviour. In the text of a bad file, `»` marks where the error must point.

mod contest;
mod pictures;
mod pt;
mod sources;
mod statements;
mod symmetric;
mod text;
mod text_nets;

use std::fmt::Debug;

use petrace_formats::{Diagnostic, Model, Source, read_net};

fn pnml(page: &str) -> String {
    format!("<pnml><net id='net'><page id='page'>\n{page}\n</page></net></pnml>")
}

fn model(page: &str) -> Model {
    read_net(&Source::from_text("net", pnml(page))).unwrap_or_else(|error| panic!("{error}"))
}

/// Checks that `read` refuses the text at its mark, with `words` in the message or the help.
#[track_caller]
fn assert_refused<T: Debug>(marked: &str, words: &str, read: impl Fn(&Source) -> Result<T, Diagnostic>) {
    let error = read(&Source::from_text("file", marked.replace('»', ""))).expect_err(marked);
    assert!(error.message().contains(words) || error.help().contains(words), "no `{words}` in\n{error}");
    assert!(!error.help().is_empty());
    if let Some(at) = marked.find('»') {
        assert_eq!(error.span().map(|span| span.start), Some(at), "{marked}\n{error}");
    }
}
