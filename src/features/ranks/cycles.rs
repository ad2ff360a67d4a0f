//! Order across groups. A collective finishes when it is next on all of its members; who is then left waits in a cycle.

use super::groups::Group;
use super::{Mismatch, Schedule};
use crate::base::diag::{Code, Diagnostic};

/// How many ranks of a cycle are shown.
const SHOWN: usize = 6;

pub(super) fn find(groups: &[&Group<'_>], schedules: &[&Schedule]) -> Vec<Mismatch> {
    // By rank, what is still to come, last first: the event's number and its group's.
    let mut queues: Vec<Vec<(usize, usize)>> = vec![Vec::new(); schedules.len()];
    for (number, group) in groups.iter().enumerate() {
        for member in &group.members {
            queues[member.rank].extend(member.collectives.iter().map(|&event| (event, number)));
        }
    }
    queues
        .iter_mut()
        .for_each(|queue| queue.sort_unstable_by(|a, b| b.cmp(a)));

    let (mut arrived, mut moving) = (vec![0; groups.len()], (0..queues.len()).collect::<Vec<_>>());
    while let Some(rank) = moving.pop() {
        let Some(&(_, group)) = queues[rank].last() else {
            continue;
        };
        arrived[group] += 1;
        if arrived[group] == groups[group].members.len() {
            arrived[group] = 0;
            for member in &groups[group].members {
                queues[member.rank].pop();
                moving.push(member.rank);
            }
        }
    }

    let next = |rank: usize| queues[rank].last().copied();
    let absent = |(number, group): (usize, &&Group<'_>)| {
        group
            .members
            .iter()
            .map(|member| member.rank)
            .find(|&rank| next(rank).is_some_and(|(_, at)| at != number))
    };
    let awaited: Vec<Option<usize>> = groups.iter().enumerate().map(absent).collect();
    let (mut visitors, mut found) = (vec![None; queues.len()], Vec::new());
    for start in 0..queues.len() {
        let (mut path, mut rank) = (Vec::new(), Some(start));
        while let Some(current) = rank.filter(|&rank| visitors[rank].is_none()) {
            visitors[current] = Some(start);
            path.extend(next(current).map(|(event, group)| (current, event, groups[group].name)));
            rank = next(current).and_then(|(_, group)| awaited[group]);
        }
        found.extend(
            path.iter()
                .position(|stop| Some(stop.0) == rank)
                .map(|first| describe(&path[first..], schedules)),
        );
    }
    found
}

/// Each stop is a rank, the event that it waits at, and that event's group.
fn describe(cycle: &[(usize, usize, &str)], schedules: &[&Schedule]) -> Mismatch {
    let wait = |index: usize| {
        let ((rank, _, group), (awaited, ..)) = (cycle[index], cycle[(index + 1) % cycle.len()]);
        format!("rank {rank} waits for rank {awaited} on group '{group}'")
    };
    let event = |index: usize| &schedules[cycle[index].0].events[cycle[index].1];
    let mut waits: Vec<String> = (0..cycle.len().min(SHOWN)).map(wait).collect();
    waits.extend((cycle.len() > SHOWN).then(|| "and so on".into()));
    let message = format!(
        "{} ranks wait for each other: {}",
        cycle.len(),
        waits.join(", ")
    );
    let first = Mismatch::new(
        cycle[0].0,
        event(0),
        Diagnostic::new(Code::WaitingCycle, message).label(event(0).span, wait(0)),
    );
    (1..cycle.len().min(SHOWN)).fold(first, |mismatch, index| {
        mismatch.beside(cycle[index].0, event(index), wait(index))
    })
}
