"""Takes the place of cupyx.cusparse, whose library is machine code. We need one conversion."""

import cupy
from cupyx.scipy.sparse import coo_matrix


class MatDescriptor:
    create = object


def csr2coo(matrix, data, indices):
    rows = cupy.searchsorted(matrix.indptr, cupy.arange(matrix.nnz), "right") - 1
    return coo_matrix((data, (rows.astype(indices.dtype), indices)), shape=matrix.shape)
