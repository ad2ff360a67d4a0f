//! The time of collectives, which run beside the kernels until they are waited for.

use super::terms::number;
use crate::engines::cost::exchanges::Exchange;
use crate::engines::cost::hardware::Links;
use crate::ops::facts::collectives::CollectiveKind;

/// The time on a device, and on its links, which carry one collective after another.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Clock {
    pub(crate) now: f64,
    links_free: f64,
    pub(crate) communication: f64,
    pub(crate) exposed: f64,
}

impl Clock {
    /// Starts a collective, and gives the time at which it is done.
    pub(crate) fn send(&mut self, seconds: f64) -> f64 {
        self.communication += seconds;
        self.links_free = self.links_free.max(self.now) + seconds;
        self.links_free
    }

    pub(crate) fn wait(&mut self, until: f64) {
        self.exposed += (until - self.now).max(0.0);
        self.now = self.now.max(until);
    }

    /// Waits for all collectives.
    pub(crate) fn finish(&mut self) {
        self.wait(self.links_free);
    }
}

impl Links {
    /// `None` if its group's size or its bytes are not known.
    pub(crate) fn exchange(&self, exchange: &Exchange) -> Option<f64> {
        let (sent, members) = (number(exchange.sent)?, exchange.members.unwrap_or(2));
        let reach = exchange.reach.unwrap_or(members);
        Some(self.seconds(exchange.collective.kind, sent, members, reach))
    }

    /// For a collective in which each of `members` sends `sent` bytes, and which spans `reach` consecutive ranks.
    pub(crate) fn seconds(&self, kind: CollectiveKind, sent: f64, members: i64, reach: i64) -> f64 {
        let (members, per_node) = (members as f64, f64::from(self.devices_per_node.max(1)));
        if members <= 1.0 {
            return 0.0;
        }
        let nodes = (reach as f64 / per_node).ceil().clamp(1.0, members);
        let neighbours = members / nodes;
        let (link, bandwidth) = match kind {
            _ if nodes == 1.0 => (&self.node, self.node.bandwidth),
            // A node's members run several rings, each of which leaves it through another adapter.
            CollectiveKind::AllReduce
            | CollectiveKind::AllGather
            | CollectiveKind::ReduceScatter => {
                let adapters = self.network.bandwidth * neighbours;
                (&self.network, adapters.min(self.node.bandwidth))
            }
            _ => (&self.network, self.network.bandwidth),
        };
        let time = |hops: f64, bytes: f64| hops * link.microseconds * 1e-6 + bytes / bandwidth;
        let ring = members - 1.0;
        match kind {
            CollectiveKind::AllReduce => {
                let tree = time(2.0 * members.log2().ceil(), sent * members / ring);
                time(2.0 * ring, sent).min(tree)
            }
            CollectiveKind::AllToAll
            | CollectiveKind::Send
            | CollectiveKind::Receive
            | CollectiveKind::SendsAndReceives => time(1.0, sent),
            _ => time(ring, sent),
        }
    }
}
