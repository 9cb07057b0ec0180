//! Packing each event as it is reported.

use std::borrow::Cow;

use quarrel_rules::{Audience, Fixed, Name, Ticks};
use quarrel_space::Point;
use serde_json::Number;

use super::{Form, GlossaryWriter};
use crate::events::field::Field;
use crate::events::{Event, EventData, EventKind, Extra};
use crate::{ScriptValue, UnitId, World};

/// Writes a run. A unit, a place or a serial number is stored as its difference from the last.
#[derive(Default)]
pub struct RunWriter {
    bytes: Vec<u8>,
    tick: Ticks,
    unit: u32,
    place: Point,
    serial: u64,
}

impl RunWriter {
    /// A run of the world's present tick, with room for so many bytes.
    pub fn new(world: &World, capacity: usize) -> Self {
        let mut run = Self { bytes: Vec::with_capacity(capacity), ..Self::default() };
        run.tick = world.tick();
        run.count(run.tick.into());
        run.count((!world.space.has_whole_coordinates()).into());
        run
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// Seven bits to a byte, lowest first. The eighth says that more follow.
    #[inline(always)]
    pub fn count(&mut self, mut count: u64) {
        while count >= 0x80 {
            self.bytes.push(count as u8 | 0x80);
            count >>= 7;
        }
        self.bytes.push(count as u8);
    }

    /// As a count, in the order 0, -1, 1, -2 and so on.
    #[inline(always)]
    pub fn signed(&mut self, number: i64) {
        self.count((number << 1 ^ number >> 63) as u64);
    }

    /// By its number in the glossary.
    #[inline(always)]
    pub fn unit(&mut self, number: u32) {
        let last = std::mem::replace(&mut self.unit, number);
        self.signed(i64::from(number) - i64::from(last));
    }

    #[inline(always)]
    pub fn place(&mut self, place: Point) {
        let last = std::mem::replace(&mut self.place, place);
        self.signed(i64::from(place.x) - i64::from(last.x));
        self.signed(i64::from(place.y) - i64::from(last.y));
    }

    #[inline(always)]
    fn serial(&mut self, serial: u64) {
        let last = std::mem::replace(&mut self.serial, serial);
        self.signed(serial.wrapping_sub(last) as i64);
    }
}

/// A part of a tick's events.
pub enum PackedItem {
    Run(Vec<u8>),
    /// One that has no packed form.
    Event(Box<Event>),
}

/// What a `moved`, `damage` or `healed` event says of its unit.
pub enum Told {
    At(Point),
    Hp(Number),
}

/// Takes every event of a tick, for a recording.
#[derive(Default)]
pub struct Packer {
    pub glossary: GlossaryWriter,
    pub told: Vec<(UnitId, Told)>,
    items: Vec<PackedItem>,
    run: Option<RunWriter>,
    /// The length of the last run, which the next is likely to have too.
    usual_bytes: usize,
}

impl Packer {
    /// The events since the last call, in order.
    pub fn take_items(&mut self) -> Vec<PackedItem> {
        self.end_run();
        std::mem::take(&mut self.items)
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, world: &World, data: &EventData, more: &[(Name, ScriptValue)]) {
        match *data {
            EventData::Moved { unit, to, .. } => self.told.push((unit, Told::At(to))),
            EventData::Damage { target, hp, .. } | EventData::Healed { target, hp, .. } => {
                self.told.push((target, Told::Hp(hp.named(world))));
            }
            _ => {}
        }
        // `ended` gains fields on its way out.
        let has_layout = !matches!(data.kind(), EventKind::Custom | EventKind::Ended);
        if !(has_layout && more.is_empty() && self.pack(world, data)) {
            self.add_unpacked(world, data, more);
        }
    }

    /// Returns whether every field had a packed form.
    #[inline(always)]
    fn pack(&mut self, world: &World, data: &EventData) -> bool {
        if self.run.as_ref().is_some_and(|run| run.tick != world.tick()) {
            self.end_run();
        }
        let capacity = self.usual_bytes + self.usual_bytes / 8;
        let run = self.run.get_or_insert_with(|| RunWriter::new(world, capacity));
        let start = run.bytes.len();
        run.count(self.glossary.layout(data.kind()).into());
        let is_packed =
            data.pack(&mut Fields { world, glossary: &mut self.glossary, run }).is_some();
        if !is_packed {
            run.bytes.truncate(start);
        }
        is_packed
    }

    #[inline(never)]
    fn add_unpacked(&mut self, world: &World, data: &EventData, more: &[(Name, ScriptValue)]) {
        self.end_run();
        let event = Event::new(world.tick(), data.clone(), more.to_vec(), Audience::All);
        self.items.push(PackedItem::Event(event.into()));
    }

    fn end_run(&mut self) {
        if let Some(run) = self.run.take() {
            self.usual_bytes = run.bytes.len();
            self.items.push(PackedItem::Run(run.bytes));
        }
    }
}

/// Where the fields of one event go.
pub struct Fields<'a> {
    world: &'a World,
    glossary: &'a mut GlossaryWriter,
    run: &'a mut RunWriter,
}

impl Fields<'_> {
    #[inline(always)]
    pub fn literal(&mut self, word: &'static str) -> Option<()> {
        self.glossary.literal(word).map(|number| self.run.count(number.into()))
    }
}

/// The type of a field of [`EventData`].
pub trait Pack {
    fn form() -> Form;

    /// `None` if this value has no packed form.
    fn pack(&self, out: &mut Fields<'_>) -> Option<()>;
}

macro_rules! packed {
    ($($field:pat_param, $ty:ty: $form:ident => |$out:pat_param| $pack:expr,)*) => {$(
        impl Pack for $ty {
            fn form() -> Form {
                Form::$form
            }

            #[inline(always)]
            fn pack(&self, $out: &mut Fields<'_>) -> Option<()> {
                let $field = self;
                $pack;
                Some(())
            }
        }
    )*};
}

packed! {
    &flag, bool: Flag => |out| out.run.count(flag.into()),
    &count, u32: Count => |out| out.run.count(count.into()),
    &serial, u64: Serial => |out| out.run.serial(serial),
    number, Fixed: Number => |out| out.run.signed(number.millionths()),
    &place, Point: Place => |out| out.run.place(place),
    &id, UnitId: Unit => |out| out.run.unit(out.glossary.unit(out.world, id)?),
    name, Name: Word => |out| out.run.count(out.glossary.name(name)?.into()),
    word, &'static str: Word => |out| out.literal(word)?,
    word, Cow<'static, str>: Word => |out| match word {
        Cow::Borrowed(word) => out.literal(word)?,
        Cow::Owned(word) => out.run.count(out.glossary.word(word)?.into()),
    },
}

impl Pack for ScriptValue {
    fn form() -> Form {
        Form::Other
    }

    fn pack(&self, _: &mut Fields<'_>) -> Option<()> {
        None
    }
}

impl<T: Pack> Pack for Option<T> {
    fn form() -> Form {
        Form::Nullable(T::form().into())
    }

    #[inline(always)]
    fn pack(&self, out: &mut Fields<'_>) -> Option<()> {
        out.run.count(self.is_some().into());
        self.as_ref().map_or(Some(()), |field| field.pack(out))
    }
}

impl<T: Pack> Pack for Extra<T> {
    fn form() -> Form {
        Form::Extra(T::form().into())
    }

    #[inline(always)]
    fn pack(&self, out: &mut Fields<'_>) -> Option<()> {
        out.run.count(matches!(self, Self::Present(_)).into());
        if let Self::Present(field) = self { field.pack(out) } else { Some(()) }
    }
}

impl<T: Pack> Pack for Vec<T> {
    fn form() -> Form {
        Form::List(T::form().into())
    }

    fn pack(&self, out: &mut Fields<'_>) -> Option<()> {
        out.run.count(self.len() as u64);
        self.iter().try_for_each(|item| item.pack(out))
    }
}
