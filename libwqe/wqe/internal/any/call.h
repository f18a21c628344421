/* SPDX-License-Identifier: MIT */
/* Private: passing a call on to the family that an object of <wqe/wqe.h> is of. */
#ifndef WQE_INTERNAL_ANY_CALL_H
#define WQE_INTERNAL_ANY_CALL_H

#include "../../any/types.h"

/* clang-format off */

/* wqe_mlx5_NAME(&object->mlx5, ...) or its mlx4 twin, which return 0 or an error. */
#define WQE_ANY_CALL(object, name, ...)                                                 \
	((object)->family == WQE_MLX5 ? wqe_mlx5_##name(&(object)->mlx5, __VA_ARGS__) : \
	 (object)->family == WQE_MLX4 ? wqe_mlx4_##name(&(object)->mlx4, __VA_ARGS__) : \
					(int)WQE_ERR_NOT_ADOPTED)

/* The same for a function that takes the object alone. `otherwise` is the result for no family. */
#define WQE_ANY_CALL_ALONE(object, name, otherwise)                        \
	((object)->family == WQE_MLX5 ? wqe_mlx5_##name(&(object)->mlx5) : \
	 (object)->family == WQE_MLX4 ? wqe_mlx4_##name(&(object)->mlx4) : (otherwise))

/* wqe_mlx5_NAME(&object->mlx5, ...), for a post of operations that mlx4 lacks. */
#define WQE_ANY_CALL_MLX5(object, name, ...)                                            \
	((object)->family == WQE_MLX5 ? wqe_mlx5_##name(&(object)->mlx5, __VA_ARGS__) : \
	 (object)->family == WQE_MLX4 ? (int)WQE_ERR_BAD_OPCODE : (int)WQE_ERR_NOT_ADOPTED)

/* wqe_mlx5_NAME(&object->mlx5, &dev->mlx5, ...) or its mlx4 twin, on a device that is open. */
#define WQE_ANY_CALL_WITH_DEVICE(object, dev, name, ...)                                        \
	((dev)->family == WQE_MLX5 ? wqe_mlx5_##name(&(object)->mlx5, &(dev)->mlx5, __VA_ARGS__) : \
				     wqe_mlx4_##name(&(object)->mlx4, &(dev)->mlx4, __VA_ARGS__))

/* clang-format on */

#endif
