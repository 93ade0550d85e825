use super::*;

const I32: ValueType = ValueType::I32;
const RULE: Cause = Cause::Rule(&Rule::new("test", ""));

struct Plain;

impl NodeSemantics for Plain {}

fn input(dag: &mut Dag, number: usize, ty: ValueType) -> Value {
    dag.copy_from(dag.entry(), Register::Virtual(VReg::new(number)), ty, false)
}

/// Ends the building of a block that leaves `value` in a register.
fn finish(dag: &mut Dag, value: Value) {
    let root = dag.copy_to(dag.entry(), Register::Virtual(VReg::new(9)), value);
    dag.set_root(root);
    dag.commit(RULE);
    dag.enter(Phase::Combine);
}

#[test]
fn equal_nodes_are_one_and_keep_only_shared_promises() {
    let mut dag = Dag::new(&Plain);
    let [x, y] = [0, 1].map(|number| input(&mut dag, number, I32));
    let first = dag.node_with(Opcode::Add, I32, &[x, y], Flags::NUW | Flags::NSW);
    let second = dag.node_with(Opcode::Add, I32, &[x, y], Flags::NSW);
    assert_eq!((first, dag[first].flags), (second, Flags::NSW));
}

#[test]
fn a_replacement_merges_users_and_the_journal_still_shows_them_apart() {
    let mut dag = Dag::new(&Plain);
    let [x, y] = [0, 1].map(|number| input(&mut dag, number, I32));
    let [left, right] = [x, y].map(|operand| dag.unary(Opcode::Ctpop, operand));
    let product = dag.binary(Opcode::Mul, left, right);
    finish(&mut dag, product);

    dag.work_on(y.node);
    dag.replace(y, x);
    dag.commit(RULE);

    let journal = dag.journal();
    let operands_at =
        |position| journal.snapshot(position).node(product.node).unwrap().operands.to_vec();
    assert_eq!(operands_at(1), [left, right]);
    assert_eq!(operands_at(2), [left, left]);
    assert_eq!(journal.follow(right.node, 2), Some(left.node));
}

#[test]
fn a_discarded_attempt_leaves_no_trace() {
    let mut dag = Dag::new(&Plain);
    let x = input(&mut dag, 0, I32);
    finish(&mut dag, x);
    let before = dag.node_limit();
    dag.shl(x, 3);
    dag.discard();
    assert!(dag.node_limit() == before && dag.has_one_use(x));
}

/// Whatever the analyses claim of an operation on masked bytes must hold for every such byte.
#[test]
fn known_bits_and_sign_bits_hold_on_all_values() {
    use Opcode::*;
    let ty = ValueType::I8;
    let mut random = fastrand::Rng::with_seed(1);
    for opcode in [
        Add, Sub, Mul, MulHu, UDiv, URem, SRem, UMin, UMax, SMin, SMax, USubSat, Xor, Shl, Srl, Sra,
    ] {
        for _ in 0..40 {
            let mut dag = Dag::new(&Plain);
            let shapes = [0; 2].map(|_| {
                (random.u8(..) & random.u8(..), random.u8(..) & random.u8(..) & random.u8(..))
            });
            let [x, y] = [0, 1].map(|side| {
                let unknown = input(&mut dag, side, ty);
                let free = dag.mask(unknown, shapes[side].0.into());
                dag.binary_imm(Or, free, shapes[side].1.into())
            });
            let result = dag.binary(opcode, x, y);
            let (known, significant) = (dag.known_bits(result), dag.significant_bits(result));
            let values = |(free, set): (u8, u8)| {
                (0..=255u8)
                    .filter(move |bits| bits & !free == 0)
                    .map(move |bits| super::Constant { bits: (bits | set).into(), ty })
            };
            let results = values(shapes[0])
                .flat_map(|x| values(shapes[1]).filter_map(move |y| evaluate(opcode, ty, &[x, y])));
            for bits in results {
                assert!(bits & known.zero == 0 && known.one & !bits == 0, "{opcode:?} {shapes:?}");
                assert_eq!(
                    sign_extend(bits, significant),
                    sign_extend(bits, 8),
                    "{opcode:?} {shapes:?}"
                );
            }
        }
    }
}
