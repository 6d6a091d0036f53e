//! Profiles: ordered rules from a net's features and a kind of question to the engines that race.
//!
//! This crate embeds the built-in profiles and validates any profile against the catalogue of engines,
//! of which it knows none by heart.

mod launcher;
mod outside;
mod profile;
mod reader;
mod when;
mod words;

pub use launcher::Launcher;
pub use outside::{OutsideEngine, Program};
pub use profile::{Entry, Profile, Reinforcement, Rule};
pub use reader::read_profile;
pub use when::{Concurrency, Limits, NetClass, When};
pub use words::{parse_memory, selectors, selects};

/// The text of a built-in profile.
pub fn built_in(name: &str) -> Option<&'static str> {
    BUILT_IN.iter().find(|profile| profile.0 == name).map(|profile| profile.1)
}

/// Each built-in profile's name and text.
pub const BUILT_IN: [(&str, &str); 3] = [
    ("default", include_str!("../default.toml")),
    ("contest", include_str!("../contest.toml")),
    ("editor", include_str!("../editor.toml")),
];
