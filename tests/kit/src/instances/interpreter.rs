//! The firing rule of reference nets by trial: each variable is given every value of its type in turn.
//!
//! There is no unification here. It suits the systems of [`super::systems`], whose variables are all determined,
//! whose integers are small, and whose chains of calls end.

use std::collections::BTreeMap;

use itertools::Itertools;
use petrace_model::reference::{Expression, InstanceId, Operator, ROOT_TEMPLATE, Token, Transition, Type};
use petrace_model::{ArcKind, PlaceId, ReferenceNet, TemplateId, Tokens, TransitionId};

/// The integers are those from zero to below this.
pub const NUMBERS: i32 = 3;
/// A variable may stand for one of the first few instances that its firing creates.
const MOST_CREATED: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instance {
    pub template: TemplateId,
    pub tokens: BTreeMap<(PlaceId, Token), Tokens>,
}

/// The root comes first.
pub type State = Vec<Instance>;

#[derive(Clone, Default)]
pub struct Firing {
    /// An instance, its transition, and the values of the variables.
    pub parts: Vec<(usize, TransitionId, Vec<Token>)>,
    created: Vec<TemplateId>,
}

impl Instance {
    pub fn count(&self, place: PlaceId, token: &Token) -> Tokens {
        self.tokens.get(&(place, token.clone())).copied().unwrap_or(0)
    }

    pub fn referents(&self) -> Vec<usize> {
        let mut all = Vec::new();
        self.tokens.keys().for_each(|key| key.1.references(&mut |id| all.push(id.index())));
        all
    }
}

fn fresh(net: &ReferenceNet, template: TemplateId) -> Instance {
    let own = net.places.iter_enumerated().filter(|each| each.1.template == template);
    let tokens =
        own.flat_map(|(id, place)| place.initial.iter().map(move |each| ((id, each.0.clone()), each.1)));
    Instance { template, tokens: tokens.collect() }
}

pub fn initial(net: &ReferenceNet) -> State {
    vec![fresh(net, ROOT_TEMPLATE)]
}

fn reference(instance: usize) -> Token {
    Token::Instance(InstanceId::new(instance))
}

/// `None` while one of its variables has no value.
fn value(expression: &Expression, this: usize, values: &[Token]) -> Option<Token> {
    let all =
        |parts: &[Expression]| parts.iter().map(|part| value(part, this, values)).collect::<Option<Vec<_>>>();
    Some(match expression {
        Expression::Constant(token) => token.clone(),
        Expression::Variable(variable) => values.get(variable.index())?.clone(),
        Expression::This => reference(this),
        Expression::Compound(shape, parts) => Token::compound(*shape, all(parts)?.into()).expect("small"),
        Expression::Apply(operator, operands) => match (operator, &all(operands)?[..]) {
            (Operator::Plus, [Token::Int(left), Token::Int(right)]) => Token::Int(left + right),
            (Operator::Remainder, [Token::Int(left), Token::Int(right)]) => Token::Int(left % right),
            (Operator::Less, [Token::Int(left), Token::Int(right)]) => Token::Boolean(left < right),
            (Operator::Unequal, [left, right]) => Token::Boolean(left != right),
            other => panic!("no random system has {other:?}"),
        },
    })
}

pub struct Interpreter<'a> {
    pub net: &'a ReferenceNet,
    pub state: &'a State,
}

impl Interpreter<'_> {
    /// Those that the instance starts. `None` if one may create too many instances to try.
    pub fn firings(&self, instance: usize) -> Option<Vec<Firing>> {
        let spontaneous = self.net.transitions.iter_enumerated().filter(|(_, transition)| {
            transition.template == self.state[instance].template && transition.uplink.is_none()
        });
        let all =
            spontaneous.flat_map(|(id, _)| self.joined(&Firing::default(), instance, id, &[])).collect_vec();
        let is_modest = all.iter().all(|firing| firing.created.len() <= MOST_CREATED);
        is_modest.then(|| all.into_iter().filter(|firing| self.is_enabled(firing)).collect())
    }

    /// A new instance has no tokens yet.
    fn count(&self, instance: usize, place: PlaceId, token: &Token) -> Tokens {
        self.state.get(instance).map_or(0, |instance| instance.count(place, token))
    }

    /// Every way to add this transition to the firing, with all that it calls.
    fn joined(&self, before: &Firing, this: usize, id: TransitionId, arguments: &[Token]) -> Vec<Firing> {
        let transition = &self.net.transitions[id];
        let first_new = self.state.len() + before.created.len();
        let mut bindings = vec![Vec::new()];
        for (variable, declaration) in transition.variables.iter_enumerated() {
            let range = match transition.creations.iter().position(|each| each.0 == variable) {
                Some(position) => vec![reference(first_new + position)],
                None if declaration.declared == Some(Type::Int) => (0..NUMBERS).map(Token::Int).collect(),
                None => (0..self.state.len() + MOST_CREATED).map(reference).collect(),
            };
            let longer = bindings
                .iter()
                .cartesian_product(range)
                .map(|(so_far, last)| [&so_far[..], &[last]].concat());
            bindings = longer.filter(|values| self.may_fit(transition, this, values, arguments)).collect();
        }
        bindings.retain(|values| self.may_fit(transition, this, values, arguments));

        let mut all = Vec::new();
        for values in bindings {
            let mut alone = before.clone();
            alone.created.extend(transition.creations.iter().map(|each| each.1));
            alone.parts.push((this, id, values.clone()));
            let mut firings = vec![alone];
            for (target, link) in &transition.downlinks {
                let Some(Token::Instance(target)) = value(target, this, &values) else {
                    panic!("no instance")
                };
                let arguments =
                    link.arguments.iter().flat_map(|each| value(each, this, &values)).collect_vec();
                let answers = |firing: &Firing| {
                    let mut templates =
                        self.state.iter().map(|each| each.template).chain(firing.created.clone());
                    let template = templates.nth(target.index());
                    let partners = self.net.transitions.iter_enumerated().filter(|(_, partner)| {
                        Some(partner.template) == template
                            && partner.uplink.iter().any(|up| up.channel == link.channel)
                    });
                    partners
                        .flat_map(|(id, _)| self.joined(firing, target.index(), id, &arguments))
                        .collect_vec()
                };
                firings = firings.iter().flat_map(answers).collect();
            }
            all.extend(firings);
        }
        all
    }

    /// Whether nothing speaks against the first few values.
    fn may_fit(&self, transition: &Transition, this: usize, values: &[Token], arguments: &[Token]) -> bool {
        let value = |expression| value(expression, this, values);
        let parameters = transition.uplink.iter().flat_map(|link| &link.arguments);
        let needs = transition.arcs.iter().filter(|arc| matches!(arc.kind, ArcKind::Input | ArcKind::Read));
        parameters
            .zip_eq(arguments)
            .all(|(parameter, given)| value(parameter).is_none_or(|own| own == *given))
            && transition
                .equations
                .iter()
                .all(|(left, right)| value(left).zip(value(right)).is_none_or(|it| it.0 == it.1))
            && { needs }
                .all(|arc| value(&arc.token).is_none_or(|token| self.count(this, arc.place, &token) > 0))
    }

    /// The arcs of one kind: an instance, a place, a token and a weight.
    fn arcs(&self, firing: &Firing, kind: ArcKind) -> Vec<((usize, PlaceId, Token), Tokens)> {
        let of_part = |(this, transition, values): &(usize, TransitionId, Vec<Token>)| {
            let arcs = self.net.transitions[*transition].arcs.iter().filter(|arc| arc.kind == kind);
            arcs.map(|arc| ((*this, arc.place, value(&arc.token, *this, values).expect("bound")), arc.weight))
                .collect_vec()
        };
        firing.parts.iter().flat_map(of_part).collect()
    }

    fn is_enabled(&self, firing: &Firing) -> bool {
        let has = |(instance, place, token): &(usize, PlaceId, Token)| self.count(*instance, *place, token);
        let inputs = self.arcs(firing, ArcKind::Input);
        let taken = |cell: &_| inputs.iter().filter(|arc| arc.0 == *cell).map(|arc| arc.1).sum::<Tokens>();
        let instances = self.state.len() + firing.created.len();
        let exists = |value: &Token| !matches!(value, Token::Instance(id) if id.index() >= instances);
        firing.parts.iter().flat_map(|part| &part.2).all(exists)
            && inputs.iter().all(|(cell, _)| taken(cell) <= has(cell))
            && self.arcs(firing, ArcKind::Read).iter().all(|(cell, weight)| taken(cell) + weight <= has(cell))
            && self.arcs(firing, ArcKind::Inhibitor).iter().all(|(cell, weight)| has(cell) < *weight)
    }

    pub fn after(&self, firing: &Firing) -> State {
        let mut next = self.state.clone();
        for ((instance, place, token), weight) in self.arcs(firing, ArcKind::Input) {
            *next[instance].tokens.entry((place, token)).or_default() -= weight;
        }
        for ((instance, place, _), _) in self.arcs(firing, ArcKind::Reset) {
            next.get_mut(instance).into_iter().for_each(|old| old.tokens.retain(|key, _| key.0 != place));
        }
        next.extend(firing.created.iter().map(|&template| fresh(self.net, template)));
        for ((instance, place, token), weight) in self.arcs(firing, ArcKind::Output) {
            *next[instance].tokens.entry((place, token)).or_default() += weight;
        }
        next.iter_mut().for_each(|instance| instance.tokens.retain(|_, count| *count > 0));
        next
    }
}
