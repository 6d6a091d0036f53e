//! Nets on some of another net's places, which keep the hints that help to order a diagram's variables.

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use petrace_model::{Connection, Overflow, Place, PlaceId, PtNet, Transition, Unit, UnitId, Units};

pub struct Subnets<'a> {
    net: &'a PtNet,
    owners: IndexVec<PlaceId, Option<UnitId>>,
}

impl<'a> Subnets<'a> {
    pub fn of(net: &'a PtNet) -> Self {
        let mut owners = index_vec![None; net.places.len()];
        for (id, unit) in net.units.iter().flat_map(|tree| tree.units.iter_enumerated()) {
            unit.places.iter().for_each(|&place| owners[place] = Some(id));
        }
        Self { net, owners }
    }

    /// `places` is sorted. Arcs to other places are left out.
    pub fn on<'t>(
        &self,
        places: &[PlaceId],
        describe: impl Fn(PlaceId) -> Place,
        transitions: impl Iterator<Item = &'t [Connection]>,
    ) -> Result<PtNet, Overflow> {
        let renumber = |arc: &Connection| {
            Some(Connection { place: places.binary_search(&arc.place).ok()?.into(), ..*arc })
        };
        let transitions = transitions.map(|arcs| Transition::new(arcs.iter().filter_map(renumber).collect()));
        let origins = self.net.origins.as_ref();
        Ok(PtNet {
            places: places.iter().map(|&place| describe(place)).collect(),
            transitions: transitions.try_collect()?,
            units: self.net.units.as_ref().map(|tree| self.flat_units(places, tree.declared_safe)),
            origins: origins.map(|origins| places.iter().map(|&place| origins[place].clone()).collect()),
        })
    }

    fn flat_units(&self, places: &[PlaceId], declared_safe: bool) -> Units {
        let owned = places.iter().enumerate().filter_map(|(new, &old)| Some((self.owners[old]?, new.into())));
        let owned: Vec<(UnitId, PlaceId)> = owned.sorted_unstable().collect();
        let unit = |members: &[(UnitId, PlaceId)]| Unit {
            places: members.iter().map(|member| member.1).collect(),
            subunits: Vec::new(),
        };
        let mut units: IndexVec<UnitId, Unit> =
            owned.chunk_by(|one, other| one.0 == other.0).map(unit).collect();
        let root = units.push(Unit { places: Vec::new(), subunits: units.indices().collect() });
        Units { units, root, declared_safe }
    }
}
