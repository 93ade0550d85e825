//! Buffer descriptors, as gfx8 to gfx12 lay them out, and the check of an access against one.

/// The bit of a descriptor's second word that interleaves the lanes, as scratch memory does.
pub(super) const SWIZZLED: u32 = 1 << 31;

#[derive(Clone, Copy)]
pub(crate) struct Descriptor(pub u128);

/// Where an access to a buffer goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    Inside(u64),
    /// A load gives zero, and a store does nothing.
    Outside,
    /// The generations, and the modes of one, differ on whether this address is inside.
    Unclear(u64),
}

impl Descriptor {
    pub fn new(base: u64, stride: u16, records: u32, flags: u32) -> Self {
        let low = base & ((1 << 48) - 1) | u64::from(stride) << 48;
        Self(u128::from(flags) << 96 | u128::from(records) << 64 | u128::from(low))
    }

    pub fn is_swizzled(self) -> bool {
        self.0 >> 62 & 3 != 0
    }

    /// `index` is that of a structured access. `offset` is the lane's, and `shared` the wave's.
    pub fn reach(self, index: Option<u32>, offset: u32, shared: u32, size: u64) -> Reach {
        let (base, stride) = (self.0 as u64 & ((1 << 48) - 1), (self.0 >> 48) as u64 & 0x3fff);
        let (records, row) = ((self.0 >> 64) as u32 as u64, u64::from(index.unwrap_or(0)));
        let within = u64::from(offset) + u64::from(shared);
        let address = base + row * stride + within;
        match (index, stride) {
            (None, 0) if u64::from(offset) >= records => Reach::Outside,
            (_, 0) if row == 0 && within + size <= records => Reach::Inside(address),
            (Some(_), 1..) if row >= records => Reach::Outside,
            (_, 1..) if within + size <= stride && row * stride + within + size <= records => {
                Reach::Inside(address)
            }
            _ => Reach::Unclear(address),
        }
    }
}
