//! Why transitions cannot fire: what each lacks, and the siphon that keeps it so.
//!
//! A siphon is a set of places that only those transitions fill which need a token from one of them. Once it is
//! empty, it stays empty.

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use petrace_model::{
    ArcKind, ColouredMarking, ColouredNet, Holding, Net, PlaceId, ReferenceNet, TokenGame, Tokens,
    TransitionId,
};

use crate::narrator::run_time_errors::{Account, marking_of};
use crate::narrator::words::{Words, counted, listed};

const MOST_WAITING_SHOWN: usize = 6;
/// Making a larger siphon minimal would take too long, and nobody would read it.
const LARGEST_SIPHON_PRUNED: usize = 100;

/// A marking of a net of any kind, with the colours left out.
pub(crate) struct Standstill<'a> {
    words: &'a Words<'a>,
    tokens: IndexVec<PlaceId, Tokens>,
    /// A net with data, and its marking in full.
    data: Option<(&'a ColouredNet, ColouredMarking)>,
    /// The fewest tokens that each transition needs in each of its input places.
    needs: IndexVec<TransitionId, Vec<(PlaceId, Tokens)>>,
    /// The transitions that may add to each place.
    producers: IndexVec<PlaceId, Vec<TransitionId>>,
    /// The largest siphon whose places each hold too little for any transition that needs them.
    drained: IndexVec<PlaceId, bool>,
}

impl<'a> Standstill<'a> {
    pub fn new(words: &'a Words<'a>, marking: &[Holding]) -> Self {
        let net = &*words.model.net;
        let mut tokens = index_vec![0 as Tokens; net.place_count()];
        marking
            .iter()
            .for_each(|holding| tokens[holding.place] = tokens[holding.place].saturating_add(holding.tokens));
        let mut needs = index_vec![Vec::new(); net.transition_count()];
        let mut producers = index_vec![Vec::new(); net.place_count()];
        let mut connect = |transition: TransitionId, place: PlaceId, need: Tokens, puts: bool| {
            needs[transition].extend((need > 0).then_some((place, need)));
            producers[place].extend(puts.then_some(transition));
        };
        match net {
            Net::Pt(net) => {
                net.connections().for_each(|(each, arc)| connect(each, arc.place, arc.need(), arc.put > 0))
            }
            Net::Reference(net) => {
                for (each, arc) in net.arcs().unique_by(|(each, arc)| (*each, arc.place, arc.kind as u8)) {
                    let need =
                        if matches!(arc.kind, ArcKind::Input | ArcKind::Read) { arc.weight } else { 0 };
                    connect(each, arc.place, need, arc.kind == ArcKind::Output);
                }
                // Whoever creates an instance fills its marked places.
                let marked = net.places.iter_enumerated().filter(|each| !each.1.initial.is_empty());
                let marked = marked.into_group_map_by(|each| each.1.template);
                for (each, transition) in net.transitions.iter_enumerated() {
                    let filled = transition.creations.iter().filter_map(|creation| marked.get(&creation.1));
                    filled.flatten().for_each(|&(place, _)| connect(each, place, 0, true));
                }
            }
            Net::Coloured(net) => net.flows().for_each(|(each, flow)| {
                connect(
                    each,
                    flow.place,
                    net.token_range(&flow.take).0.try_into().unwrap_or(Tokens::MAX),
                    flow.puts(),
                );
            }),
        }
        let mut drained = index_vec![true; net.place_count()];
        needs.iter().flatten().for_each(|&(place, need)| drained[place] &= tokens[place] < need);
        let data = net.with_data().map(|net| (net, marking_of(words.model, marking)));
        let mut standstill = Self { words, tokens, data, needs, producers, drained };
        standstill.drained = standstill.largest_siphon(standstill.drained.clone());
        standstill
    }

    fn lacks(&self, transition: TransitionId) -> impl Iterator<Item = (PlaceId, Tokens)> {
        self.needs[transition].iter().copied().filter(|&(place, need)| self.tokens[place] < need)
    }

    /// The transitions that have some of what they need, and so are what the user expects to fire.
    pub fn waiting(&self) -> Vec<TransitionId> {
        let has_some = |needs: &[(PlaceId, Tokens)]| {
            needs.is_empty() || needs.iter().any(|need| self.tokens[need.0] > 0)
        };
        self.needs.indices().filter(|&each| has_some(&self.needs[each])).collect()
    }

    /// A sentence for each waiting transition, and one for a siphon.
    pub fn sentences(&self) -> Vec<String> {
        let waiting = self.waiting();
        let mut sentences =
            waiting.iter().take(MOST_WAITING_SHOWN).map(|&each| self.obstacle(each)).collect_vec();
        if let Some(rest) = waiting.get(MOST_WAITING_SHOWN..).filter(|rest| !rest.is_empty()) {
            sentences.push(format!("Also waiting: {}.", self.words.transitions(rest)));
        }
        let net = &*self.words.model.net;
        let at_first = net.holdings(&net.initial_marking());
        let was_marked =
            |siphon: &Vec<PlaceId>| at_first.iter().any(|holding| siphon.contains(&holding.place));
        let siphons = waiting.iter().take(MOST_WAITING_SHOWN).filter_map(|&each| self.siphon_before(each));
        if let Some(siphon) = siphons.min_by_key(|siphon| !was_marked(siphon)) {
            let fate = match siphon.iter().all(|&place| self.tokens[place] == 0) {
                true if was_marked(&siphon) => "has run empty",
                true => "has been empty from the start",
                false => "has too few tokens",
            };
            let places = self.words.places(&siphon);
            sentences.push(format!(
                "The siphon of {places} {fate}: nothing can put a token there without needing one from there."
            ));
        }
        sentences
    }

    pub fn obstacle(&self, transition: TransitionId) -> String {
        let (words, net) = (self.words, &*self.words.model.net);
        let mut obstacles = Vec::new();
        let lacking = self.lacks(transition).map(|(place, need)| match (self.tokens[place], need) {
            (0, 1) => format!("a token in {}", words.place(place)),
            (has, _) => format!("{} in {} (it has {has})", counted(need, "token"), words.place(place)),
        });
        obstacles.extend(
            Some(listed(lacking)).filter(|list| !list.is_empty()).map(|list| format!("waits for {list}")),
        );
        for (net, arc) in net
            .as_pt()
            .iter()
            .flat_map(|net| net.transitions[transition].connections().iter().map(move |arc| (net, arc)))
        {
            let (tokens, place, window) = (self.tokens[arc.place], words.place(arc.place), net.window(arc));
            if arc.inhibit.is_some_and(|threshold| tokens >= threshold) {
                obstacles.push(format!("is inhibited by {place}"));
            } else if tokens > window.most {
                obstacles.push(format!("has no room in {place}"));
            }
        }
        if obstacles.is_empty() {
            let inputs = self.needs[transition].iter().map(|need| need.0).collect_vec();
            obstacles.push(match net {
                _ if let Some(obstacle) = self.obstacle_in_data(transition) => obstacle,
                Net::Coloured(_) if !inputs.is_empty() => {
                    format!("finds no colours that fit in {}", words.places(&inputs))
                }
                Net::Reference(net) => lack_of_partner(net, transition),
                _ => "can never be enabled".to_owned(),
            });
        }
        format!("{} {}.", words.transition(transition), obstacles.join(", and "))
    }

    /// For a transition with enough tokens in each input.
    fn obstacle_in_data(&self, transition: TransitionId) -> Option<String> {
        let (net, marking) = self.data.as_ref()?;
        let top = net.top_priority(marking).ok()?;
        if let Some(error) = net.binding_error(marking, transition, top).ok()? {
            return Account::of(self.words, &error)
                .map(|account| format!("errs at {}: {}", account.spot, account.cause));
        }
        let is_inhibitable = net.transitions[transition].clauses.inhibitor.is_some();
        let rules =
            if is_inhibitable { "its arcs, its guard and its inhibitors" } else { "its arcs and its guard" };
        let otherwise = if top > i64::MIN { ", or has too low a priority" } else { "" };
        Some(format!("has no binding that suits {rules}{otherwise}"))
    }

    /// An input of the transition that can never again hold enough.
    pub fn drained_input(&self, transition: TransitionId) -> Option<PlaceId> {
        self.lacks(transition).map(|lack| lack.0).find(|&place| self.drained[place])
    }

    /// An input of the transition that holds too little, and that only these transitions fill.
    pub fn input_fed_only_by(&self, transition: TransitionId, sorted: &[TransitionId]) -> Option<PlaceId> {
        let is_among = |producer: &TransitionId| sorted.binary_search(producer).is_ok();
        self.lacks(transition).map(|lack| lack.0).find(|&place| self.producers[place].iter().all(is_among))
    }

    pub fn has_producer(&self, place: PlaceId) -> bool {
        !self.producers[place].is_empty()
    }

    /// A drained siphon around an input of the transition, with no place to spare.
    fn siphon_before(&self, transition: TransitionId) -> Option<Vec<PlaceId>> {
        let seed = self.drained_input(transition)?;
        let mut inside = index_vec![false; self.tokens.len()];
        let mut pending = vec![seed];
        inside[seed] = true;
        while let Some(place) = pending.pop() {
            for &producer in &self.producers[place] {
                if !self.needs[producer].iter().any(|need| inside[need.0]) {
                    let input = self.drained_input(producer)?;
                    inside[input] = true;
                    pending.push(input);
                }
            }
        }
        let members =
            |inside: &IndexVec<PlaceId, bool>| inside.indices().filter(|&place| inside[place]).collect_vec();
        for spare in
            Some(members(&inside)).filter(|all| all.len() <= LARGEST_SIPHON_PRUNED).into_iter().flatten()
        {
            let without = inside.iter_enumerated().map(|(place, &is_in)| is_in && place != spare).collect();
            inside = Some(self.largest_siphon(without)).filter(|smaller| smaller[seed]).unwrap_or(inside);
        }
        Some(members(&inside))
    }

    /// Drops the places that some transition can fill from outside, until there are none.
    fn largest_siphon(&self, mut inside: IndexVec<PlaceId, bool>) -> IndexVec<PlaceId, bool> {
        // For each input, the producers that it holds back, with the place that they would fill.
        let mut held_back = index_vec![Vec::new(); inside.len()];
        let fillings = inside.indices().filter(|&place| inside[place]);
        let mut pending = fillings
            .flat_map(|place| self.producers[place].iter().map(move |&each| (each, place)))
            .collect_vec();
        while let Some((producer, place)) = pending.pop() {
            if let Some(need) = self.needs[producer].iter().find(|need| inside[need.0]) {
                held_back[need.0].push((producer, place));
            } else if std::mem::replace(&mut inside[place], false) {
                pending.append(&mut held_back[place]);
            }
        }
        inside
    }
}

/// What is left to say of a transition whose places are marked, in some instance or other.
fn lack_of_partner(net: &ReferenceNet, transition: TransitionId) -> String {
    let transition = &net.transitions[transition];
    let called = listed(transition.downlinks.iter().map(|each| &net.channels[each.1.channel]).unique());
    match &transition.uplink {
        Some(link) => format!("waits for a call on {} that fits", net.channels[link.channel]),
        None if called.is_empty() => "finds no binding".to_owned(),
        None => format!("finds no tokens and partners on {called} that fit"),
    }
}
