//! Puts each call beside the landmark that it belongs to, wherever the compiler printed it.

use crate::base::arrange::Arrange;
use crate::features::view::nodes::Nodes;

/// The calls in the order of the text, with two exceptions. What prepares the weight of one landmark comes just
/// before it. What leads to no landmark follows its operands at once: a training graph prints last what it saves for
/// the backward, and its updates of running statistics.
pub(super) fn running_order(
    nodes: &Nodes<'_>,
    is_landmark: &[bool],
    depths: &[usize],
) -> Vec<usize> {
    let places = 0..nodes.sites.len();
    // By place, the node that it goes with. An input goes with its first reader.
    let mut leaders = Vec::from_iter(places.clone().map(|at| is_landmark[at].then_some(at)));
    for place in places.clone().rev() {
        let Some(leader) = leaders[place] else {
            continue;
        };
        for &operand in &nodes.operands[place] {
            let serves_one =
                is_landmark[leader] && leaders[operand].is_none_or(|own| own == leader);
            let follows = nodes.is_given(operand) || (depths[operand] == 0 && serves_one);
            leaders[operand] = Some(if follows { leader } else { operand });
        }
    }
    let mut order =
        Vec::from_iter(places.filter(|&at| !nodes.is_given(at) && !nodes.is_output(at)));
    for &place in &order {
        let operands = nodes.operands[place].iter();
        let latest = operands.filter_map(|&operand| leaders[operand]).max();
        leaders[place] = leaders[place].or(latest).or(Some(place));
    }
    order.arrange_by(|&place| leaders[place]);
    order
}
