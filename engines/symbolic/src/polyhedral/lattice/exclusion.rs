//! Regions that no run enters: a generalisation of the empty trap.
//!
//! Look at some of the coordinates only, and fire backwards from a point as if the others never hindered it. If
//! that finds finitely many views, and the initial marking's is not among them, then no marking with any of those
//! views is reachable. A marked trap is the case in which the only view is that of all zeros.

use itertools::Itertools;
use petrace_contract::{Session, Stop};
use petrace_model::HashSet;

use super::polytope::{Move, Polytope};
use super::region::{Point, Region};

const MOST_VIEWS: usize = 128;

/// A region around the point, as large as is easily found, that holds no reachable marking.
pub fn around(polytope: &Polytope, point: &Point, session: &mut Session) -> Result<Option<Region>, Stop> {
    let mut watched = (0..point.len()).collect_vec();
    let mut views = loop {
        let views = past_views(polytope, point, &watched, MOST_VIEWS, session)?;
        if views.len() <= MOST_VIEWS {
            break views;
        }
        let variety = |&at: &usize| views.iter().map(|view| view[at]).unique().count();
        watched.remove((0..watched.len()).max_by_key(variety).unwrap_or(0));
    };
    if views.contains(&view(&polytope.initial, &watched)) {
        return Ok(None);
    }
    for coordinate in watched.clone().into_iter().sorted_by_key(|&coordinate| -point[coordinate]) {
        let fewer = watched.iter().copied().filter(|&other| other != coordinate).collect_vec();
        let coarser = past_views(polytope, point, &fewer, views.len(), session)?;
        if coarser.len() <= views.len() && !coarser.contains(&view(&polytope.initial, &fewer)) {
            (watched, views) = (fewer, coarser);
        }
    }
    let mut region = Region::everything(point.len());
    watched.into_iter().for_each(|at| region.0[at] = (point[at], point[at]));
    Ok(Some(region))
}

fn view(point: &Point, watched: &[usize]) -> Point {
    watched.iter().map(|&coordinate| point[coordinate]).collect()
}

/// All the views that can lead to the point's, or else more than `most` of them.
fn past_views(
    polytope: &Polytope,
    point: &Point,
    watched: &[usize],
    most: usize,
    session: &mut Session,
) -> Result<Vec<Point>, Stop> {
    let before = |later: &Point, Move { guard, effect }: &Move| {
        let earlier = watched.iter().zip(later).map(|(&at, &value)| (at, value - effect[at]));
        earlier.map(|(at, value)| (value >= guard.0[at].0).then_some(value)).collect::<Option<Point>>()
    };
    let mut views = vec![view(point, watched)];
    let mut seen: HashSet<Point> = views.iter().cloned().collect();
    let mut next = 0;
    while let Some(later) = views.get(next).filter(|_| views.len() <= most).cloned() {
        session.work(polytope.moves.len() as u64)?;
        let earlier = polytope.moves.iter().filter_map(|each| before(&later, each));
        views.extend(earlier.filter(|view| seen.insert(view.clone())));
        next += 1;
    }
    Ok(views)
}
