bool NVPTXDAGToDAGISel::SelectNegation(SDValue In, SDValue &Out) const {
  const ConstantSDNode *C = cast<ConstantSDNode>(In);
  unsigned Bits = Mods::KEEP;
  if (C->getZExtValue() == 1)
    Bits |= Mods::NEG | Mods::NEG_HI;
  Out = CurDAG->getTargetConstant(Bits, SDLoc(In), MVT::i32);
  return true;
}

static bool isNear(SDValue Address) { return Address.getNumOperands() < 2; }

bool NVPTXDAGToDAGISel::SelectAddress(SDValue In, SDValue &Out) const {
  Out = In;
  return isNear(In);
}
