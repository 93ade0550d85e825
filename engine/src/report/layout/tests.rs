use super::*;

fn edge(from: usize, to: usize, operand: usize) -> Edge {
    Edge {
        from: Port { node: from, x: 30.0 },
        to: Port { node: to, x: 15.0 + 30.0 * operand as f32 },
    }
}

/// Mostly near operands and some far ones, as in a long block.
fn random_graph(count: usize, seed: u64) -> Graph {
    let mut random = fastrand::Rng::with_seed(seed);
    let widths = (0..count).map(|_| random.u32(60..160) as f32).collect();
    let mut edges = Vec::new();
    for node in 1..count {
        for operand in 0..2 {
            let reach = if random.u8(..10) == 0 { node } else { node.min(12) };
            edges.push(edge(node - random.usize(1..=reach), node, operand));
        }
    }
    Graph { node_height: 40.0, widths, edges }
}

/// Whether the route comes to `point` from above.
fn passes(route: &[Point], point: Point) -> bool {
    let has = |pair: &[Point]| pair[1].x == point.x && pair[0].y < point.y && point.y <= pair[1].y;
    route.windows(2).any(has)
}

fn assert_sound(graph: &Graph, layout: &Layout) {
    let mut boxes: Vec<_> = layout.corners.iter().zip(&graph.widths).collect();
    boxes.sort_by(|a, b| a.0.y.total_cmp(&b.0.y).then(a.0.x.total_cmp(&b.0.x)));
    for pair in boxes.windows(2) {
        assert!(
            pair[0].0.y < pair[1].0.y || pair[0].0.x + pair[0].1 < pair[1].0.x,
            "{pair:?} overlap"
        );
    }
    for (edge, route) in graph.edges.iter().zip(&layout.routes) {
        let (from, to) = (layout.corners[edge.from.node], layout.corners[edge.to.node]);
        let port = Point { x: from.x + edge.from.x, y: from.y + graph.node_height };
        let is_on_a_sibling = || {
            let mut others = graph.edges.iter().zip(&layout.routes);
            others.any(|(other, way)| other.from == edge.from && passes(way, route[0]))
        };
        assert!(route[0] == port || is_on_a_sibling(), "{route:?} starts nowhere");
        assert_eq!(route[route.len() - 1], Point { x: to.x + edge.to.x, y: to.y });
        assert!(route.windows(2).all(|pair| pair[0].y < pair[1].y), "{route:?} goes up");
    }
}

#[test]
fn nodes_never_overlap_and_edges_go_down_to_their_ports() {
    for (seed, count) in [0, 1, 2, 7, 60, 500].into_iter().enumerate() {
        let graph = random_graph(count, seed as u64);
        assert_sound(&graph, &Layout::new(&graph));
    }
}

#[test]
fn operands_of_a_tree_stand_in_port_order() {
    let edges = vec![edge(1, 2, 0), edge(0, 2, 1), edge(3, 4, 0), edge(2, 4, 1)];
    let layout = Layout::new(&Graph { node_height: 40.0, widths: vec![60.0; 5], edges });
    assert!(layout.corners[1].x < layout.corners[0].x);
    assert!(layout.corners[3].x < layout.corners[2].x);
}

#[test]
fn surviving_nodes_keep_their_places() {
    let mut graph = random_graph(80, 1);
    let earlier = Layout::new(&graph);
    graph.widths.push(90.0);
    graph.edges.extend([edge(10, 80, 0), edge(30, 80, 1)]);
    let former: Vec<_> = (0..80).map(Some).chain([None]).collect();
    let layout = Layout::after(&graph, &earlier, &former);
    assert_sound(&graph, &layout);
    assert_eq!(layout.corners[..80], earlier.corners[..]);
}

#[test]
fn a_node_between_two_rows_pushes_only_its_users_down() {
    let mut graph = Graph { node_height: 40.0, widths: vec![60.0; 2], edges: vec![edge(0, 1, 0)] };
    let earlier = Layout::new(&graph);
    graph.widths.push(60.0);
    graph.edges = vec![edge(0, 2, 0), edge(2, 1, 0)];
    let layout = Layout::after(&graph, &earlier, &[Some(0), Some(1), None]);
    assert_sound(&graph, &layout);
    assert_eq!(
        (layout.corners[0], layout.corners[1].x),
        (earlier.corners[0], earlier.corners[1].x)
    );
}

#[test]
fn lanes_stay_in_proportion_to_a_large_graph() {
    let graph = random_graph(5000, 2);
    let layout = Layout::new(&graph);
    assert_sound(&graph, &layout);
    assert!(layout.lanes.len() <= 5 * graph.widths.len());
}

#[test]
fn a_value_with_a_user_in_every_row_takes_few_points_for_each() {
    let count = 1000;
    let widths = (0..count).map(|node| 60.0 + (node % 7 * 40) as f32).collect();
    let edges = (2..count).flat_map(|node| [edge(node - 1, node, 0), edge(0, node, 1)]).collect();
    let graph = Graph { node_height: 40.0, widths, edges };
    let layout = Layout::new(&graph);
    assert_sound(&graph, &layout);
    assert!(layout.routes.iter().map(Vec::len).sum::<usize>() < 10 * count);
}
