//! Which tactic walks next, and how far.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tactic {
    Uniform,
    Newest,
    Shuffled,
    Rarest,
    Learned,
    Planning,
    Counting,
}

impl Tactic {
    const ALL: [Self; 7] = [
        Self::Uniform,
        Self::Planning,
        Self::Shuffled,
        Self::Counting,
        Self::Learned,
        Self::Newest,
        Self::Rarest,
    ];

    /// Its share of the work.
    fn weight(self) -> u64 {
        match self {
            Self::Uniform | Self::Newest | Self::Rarest => 1,
            Self::Shuffled | Self::Learned | Self::Counting => 2,
            Self::Planning => 4,
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Account {
    /// Work, divided by the tactic's weight.
    spent: u64,
    walks: u64,
}

#[derive(Default)]
pub struct Schedule {
    accounts: [Account; Tactic::ALL.len()],
}

impl Schedule {
    /// The usable tactic that has had least of its share, and the relative length of its next walk.
    pub fn next(&mut self, is_usable: impl Fn(Tactic) -> bool) -> (Tactic, u64) {
        let usable = Tactic::ALL.into_iter().filter(|&tactic| is_usable(tactic));
        let tactic =
            usable.min_by_key(|&tactic| self.accounts[tactic as usize].spent).unwrap_or(Tactic::Uniform);
        // One that cannot be used now must not save up for later.
        let level = self.accounts[tactic as usize].spent;
        self.accounts.iter_mut().for_each(|account| account.spent = account.spent.max(level));
        let account = &mut self.accounts[tactic as usize];
        account.walks += 1;
        (tactic, relative_length(account.walks))
    }

    /// A walk that has found something is nearly free, so that what works goes on.
    pub fn charge(&mut self, tactic: Tactic, work: u64, has_found: bool) {
        self.accounts[tactic as usize].spent += 1 + work / tactic.weight() / if has_found { 4 } else { 1 };
    }
}

/// Like Luby's sequence, but in powers of four: about as much work goes into walks of each length.
pub fn relative_length(walk: u64) -> u64 {
    1 << (walk.trailing_zeros() & !1)
}
