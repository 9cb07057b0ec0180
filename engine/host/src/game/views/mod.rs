//! What a match shows of itself, as plain data.

pub(crate) mod figures;
pub(super) mod forecast;
pub(crate) mod order_view;
pub(crate) mod secrecy;
pub(crate) mod unit_table;
pub(crate) mod view;
pub(crate) mod walking;
