//! The order in which the structurizer lays the blocks, and which lie inside which.
//!
//! The order is a reverse post-order in which each loop stays together. A block is nested in the
//! nearest one that dominates it and whose nest has not ended yet.

use rustc_hash::FxHashMap;

use crate::ir::{BlockId, Cfg, Function, LoopId, Loops};
use crate::source::Diagnostic;

/// Each level keeps a mask alive through all those inside it.
const MAX_NESTING: usize = 2000;

/// A block, or a loop as a whole.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    Block(BlockId),
    Loop(LoopId),
}

pub struct Nesting {
    pub loops: Loops,
    /// The function's one exit comes last, and is nested in nothing.
    pub order: Vec<BlockId>,
    /// The blocks that follow each place directly, in order.
    pub followers: FxHashMap<Place, Vec<BlockId>>,
    /// By block, the part of `order` that it and its nest take.
    extents: Vec<std::ops::Range<usize>>,
}

impl Nesting {
    pub fn new(function: &Function, exit: BlockId) -> Result<Self, Diagnostic> {
        let cfg = Cfg::new(function);
        let dominators = cfg.dominators();
        let loops = Loops::new(&cfg, &dominators);
        let mut order = loops_together(&cfg, &loops, function.block_capacity());
        order.retain(|&block| block != exit);
        let mut followers: FxHashMap<Place, Vec<BlockId>> = FxHashMap::default();
        let mut extents = vec![order.len()..order.len(); function.block_capacity()];
        let mut depths = vec![0; function.block_capacity()];
        // The places whose nest has not ended, the outermost first, and where each stands among them.
        let (mut open, mut levels) = (Vec::new(), FxHashMap::default());
        for (position, &block) in order.iter().enumerate() {
            let place_of = |above: BlockId| {
                let left = loops.around(above).take_while(|&id| !loops.contains(id, block));
                left.last().map_or(Place::Block(above), Place::Loop)
            };
            let mut above =
                std::iter::successors(dominators.parent(block), |&it| dominators.parent(it));
            if let Some(parent) = above.find(|&it| levels.contains_key(&place_of(it))) {
                let place = place_of(parent);
                for ended in open.drain(levels[&place] + 1..) {
                    levels.remove(&ended);
                    if let Place::Block(ended) = ended {
                        extents[ended.index()].end = position;
                    }
                }
                followers.entry(place).or_default().push(block);
                // All threads come out of a loop in the end, so its way back guards nothing after it.
                let goes_round = |to| matches!(place, Place::Loop(id) if loops[id].header == to);
                let ways = cfg.successors(parent).iter().filter(|&&to| !goes_round(to));
                let is_guarded = ways.count() > 1 && cfg.predecessors(block).len() == 1;
                depths[block.index()] = depths[parent.index()] + usize::from(is_guarded);
            }
            if depths[block.index()] > MAX_NESTING {
                let message = format!(
                    "branches nest deeper than the limit of {MAX_NESTING}; each early exit adds a level"
                );
                return Err(Diagnostic::error(function[block].span, message).past_limit());
            }
            let headed = loops.around(block).next().filter(|&id| loops[id].header == block);
            for place in headed.map(Place::Loop).into_iter().chain([Place::Block(block)]) {
                levels.insert(place, open.len());
                open.push(place);
            }
            extents[block.index()].start = position;
        }
        order.push(exit);
        Ok(Self { loops, order, followers, extents })
    }

    pub fn position(&self, block: BlockId) -> usize {
        self.extents[block.index()].start
    }

    /// Whether `inner` is `outer` or lies in its nest, so that it sees the values made there.
    pub fn encloses(&self, outer: BlockId, inner: BlockId) -> bool {
        self.extents[outer.index()].contains(&self.extents[inner.index()].start)
    }
}

fn loops_together(cfg: &Cfg, loops: &Loops, block_count: usize) -> Vec<BlockId> {
    let mut order = cfg.reverse_post_order().to_vec();
    let mut ranks = vec![0; block_count];
    order.iter().enumerate().for_each(|(rank, block)| ranks[block.index()] = rank);
    order.sort_by_cached_key(|&block| {
        let headers = loops.around(block).map(|id| loops[id].header);
        let mut path: Vec<usize> =
            [block].into_iter().chain(headers).map(|it| ranks[it.index()]).collect();
        path.reverse();
        path
    });
    order
}
