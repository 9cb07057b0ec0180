//! The commands of `quarrel`, and the pages that teach them.

mod balance;
mod basics;
mod diff;
mod guide;
mod new;
mod outputs;
mod platforms;
mod profile;
mod testing;
mod why;
