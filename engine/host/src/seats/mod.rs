//! Players in a match: what each may know and order, and what is kept of their units.

mod character;
mod describe;
mod dialect;
mod held;
mod inspect;
mod intervention;
mod message;
mod refusal;
mod seat;
mod viewport;

pub use self::character::{Character, FormerNames, Rename, SavedCharacter, Tracker};
pub use self::describe::Description;
pub use self::dialect::{DialectError, Interpretation, Interpreter, MessageStyle};
pub(crate) use self::held::is_about_reach;
pub use self::held::{Finding, HeldOrders, PendingOrder, Way};
pub use self::inspect::Inspected;
pub use self::intervention::Intervention;
pub use self::refusal::RefusalDetail;
pub use self::seat::{Seat, SeatInfo, SeatKind, hides_roster, seats};
pub use self::viewport::{Crowd, Excerpt, Viewport};
