//! What `/metrics` reports.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

pub struct Metrics {
    pub matches: Gauge,
    pub clients: Gauge,
    pub ticks: Counter,
    pub tick_seconds: Histogram,
    pub lateness_seconds: Histogram,
    pub messages: Counter,
    pub faults: Counter,
    pub failures: Counter,
    pub save_failures: Counter,
    pub cut_off: Family<[(&'static str, &'static str); 1], Counter>,
    registry: Registry,
}

impl Metrics {
    pub fn new() -> Self {
        fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
            registry.register(name, help, metric.clone());
            metric
        }
        let mut registry = Registry::with_prefix("quarrel");
        let (all, seconds) = (&mut registry, || Histogram::new(exponential_buckets(1e-4, 2.0, 16)));
        Self {
            matches: add(all, "matches", "Matches being hosted", Gauge::default()),
            clients: add(all, "clients", "Open connections and bots", Gauge::default()),
            ticks: add(all, "ticks", "Ticks played", Counter::default()),
            tick_seconds: add(all, "tick_seconds", "Time to play and send a tick", seconds()),
            lateness_seconds: add(all, "tick_lateness_seconds", "How late a tick began", seconds()),
            messages: add(all, "messages", "Messages from clients", Counter::default()),
            faults: add(all, "script_faults", "Scripts that failed", Counter::default()),
            failures: add(all, "match_failures", "Matches that a bug ended", Counter::default()),
            save_failures: add(
                all,
                "save_failures",
                "Writes of characters that failed",
                Counter::default(),
            ),
            cut_off: add(
                all,
                "clients_cut_off",
                "Connections closed, by reason",
                Family::default(),
            ),
            registry,
        }
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)
            .expect("writing to a string succeeds");
        text
    }
}
