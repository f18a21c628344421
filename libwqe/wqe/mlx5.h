/* SPDX-License-Identifier: MIT */
/* The whole data path for mlx5: ConnectX-4 and later. */
#ifndef WQE_MLX5_H
#define WQE_MLX5_H

#include "mlx5/av.h"
#include "mlx5/burst.h"
#include "mlx5/cq.h"
#include "mlx5/dc.h"
#include "mlx5/doorbell.h"
#include "mlx5/event.h"
#include "mlx5/post.h"
#include "mlx5/receive.h"
#include "mlx5/rq.h"
#include "mlx5/sequence.h"
#include "mlx5/size.h"
#include "mlx5/typed.h"

#endif
