//! The core's rules, through its public interface.

mod cone;
mod host;
mod routes;
mod rules;
mod sound;
mod support;
mod world;
