//! The NVPTX, GCN and R600 back ends.

mod gcn;
