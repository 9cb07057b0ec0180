//! A batch of orders as one run. This is a stored format.

use quarrel_sim::events::packing::{GlossaryWriter, RunReader, RunWriter};
use quarrel_sim::{Batch, Target, World};

use crate::Order;

/// What an order is aimed at.
const NOTHING: u64 = 0;
const UNIT: u64 = 1;
const PLACE: u64 = 2;
const DIRECTION: u64 = 3;

const USUAL_ORDER_BYTES: usize = 6;

/// `None` if an order has no packed form.
pub fn pack(batch: &Batch, world: &World, glossary: &mut GlossaryWriter) -> Option<Vec<u8>> {
    let mut run = RunWriter::new(world, USUAL_ORDER_BYTES * batch.len());
    for (unit, ability, target) in batch.plain_orders(world)? {
        run.unit(glossary.unit(world, unit)?);
        run.count(glossary.name(world.rules.name(ability))?.into());
        match target {
            Target::None => run.count(NOTHING),
            Target::Unit(id) => {
                run.count(UNIT);
                run.unit(glossary.unit(world, id)?);
            }
            Target::Point(at) => {
                run.count(PLACE);
                run.place(Some(at).filter(|&at| is_plainly_writable(world, at))?);
            }
            Target::Dir(dir) => {
                run.count(DIRECTION);
                run.count(glossary.literal(dir.name())?.into());
            }
        }
    }
    Some(run.into_bytes())
}

/// An offset can lead to a place that no order by name could be aimed at.
#[inline]
fn is_plainly_writable(world: &World, at: quarrel_space::Point) -> bool {
    match world.space.has_whole_coordinates() {
        true => world.space.is_writable(at),
        false => crate::game::order::point(world, &world.space.coordinates(at)).is_ok(),
    }
}

/// The next order of a run.
pub fn read_order(run: &mut RunReader<'_>) -> Option<Order> {
    let order = Order::new(&**run.unit()?, &**run.word()?);
    Some(match run.count()? {
        NOTHING => order,
        UNIT => order.at_unit(&**run.unit()?),
        PLACE => order.at(run.place()?),
        DIRECTION => order.toward(&**run.word()?),
        _ => return None,
    })
}
