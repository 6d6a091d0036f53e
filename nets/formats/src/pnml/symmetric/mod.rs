//! From the graph to a coloured net: the symmetric nets of ISO/IEC 15909-2, checked for types.

mod declarations;
mod multisets;
mod operators;
mod sorts;
mod terms;

use petrace_model::{
    ColouredNet, ColouredPlace, ColouredTransition, Multiset, PlaceId, Sort, Term, Tokens, Value,
};

use self::declarations::Declarations;
use self::sorts::Ranges;
use self::terms::Scope;
use super::arcs::Arc;
use super::graph::Graph;
use crate::Result;

pub fn build(graph: &Graph) -> Result<ColouredNet> {
    build_with(graph, Ranges::ByName).or_else(|_| build_with(graph, Ranges::ByBounds))
}

fn build_with(graph: &Graph, ranges: Ranges) -> Result<ColouredNet> {
    let mut declarations = Declarations::new(graph, ranges)?;
    // A place's sort may declare constants, so every sort comes before any term.
    for labels in &graph.places {
        let sort = labels.sort.as_deref().map_or(Ok(Sort::DOT), |tree| declarations.sort(tree))?;
        declarations.net.places.push(ColouredPlace { sort, initial: Multiset::EMPTY });
    }
    for place in graph.places.indices() {
        declarations.net.places[place].initial = initial_marking(graph, &mut declarations, place)?;
    }

    for node in &graph.transitions {
        let mut scope = Scope::new(&mut declarations);
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        for arc in &node.arcs {
            let side = arc.side(&mut inputs, &mut outputs).ok_or_else(|| {
                let help = "remove this arc's type, or export the net as a P/T net";
                graph.notes.source.error(arc.span.clone(), "a symmetric net has ordinary arcs only", help)
            })?;
            side.push((arc.place, inscription(graph, &mut scope, arc)?));
        }
        let guard = node.guard.as_deref().map_or(Ok(Term::TRUE), |tree| scope.guard(tree))?;
        let transition = ColouredTransition::new(scope.variables, guard, inputs, outputs);
        declarations.net.transitions.push(transition);
    }
    Ok(declarations.net)
}

fn initial_marking<'t>(
    graph: &'t Graph<'t>,
    declarations: &mut Declarations<'t>,
    place: PlaceId,
) -> Result<Multiset> {
    let (plain, label) = (graph.places[place].plain, &graph.places[place].face.label);
    let refuse = |fault: &str, help| Err(graph.error_at(label, format!("`{}` {fault}", label.id), help));
    if plain.capacity.is_some() {
        return refuse("has a capacity, which a symmetric net cannot have", "use a complementary place");
    }
    let sort = declarations.net.places[place].sort.clone();
    let mut scope = Scope::new(declarations);
    let marking = match &graph.places[place].marking {
        Some(tree) if plain.initial == 0 => scope.label(tree, &sort)?,
        None if plain.initial == 0 => Multiset::EMPTY,
        None if sort == Sort::DOT => dots(plain.initial),
        _ => return refuse("has a plain initial marking", "give its colours in <hlinitialMarking> alone"),
    };
    if let Some(variable) = scope.variables.first() {
        let fault = format!("has the variable `{}` in its initial marking", variable.name);
        return refuse(&fault, "use constants, or <all>");
    }
    if declarations.net.token_range(&marking).1 > Tokens::MAX.into() {
        return refuse("starts with too many tokens", "their number must fit in 64 bits");
    }
    Ok(marking)
}

fn inscription<'t>(graph: &Graph, scope: &mut Scope<'_, 't>, arc: &Arc<'t>) -> Result<Multiset> {
    let sort = scope.declarations.net.places[arc.place].sort.clone();
    match (&arc.inscription, arc.weight) {
        (Some(tree), None) => scope.label(tree, &sort),
        (None, weight) if sort == Sort::DOT => Ok(dots(weight.unwrap_or(1))),
        _ => Err(graph.notes.source.error(
            arc.span.clone(),
            "this arc does not say which colours it moves",
            "give it an <hlinscription>, and no plain <inscription>",
        )),
    }
}

fn dots(count: Tokens) -> Multiset {
    Multiset::One(Term::Constant(Value::DOT)).times(count)
}
