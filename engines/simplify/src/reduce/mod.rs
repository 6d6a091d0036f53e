use petrace_contract::Engine;

pub const ENGINES: &[Engine] = &[];
