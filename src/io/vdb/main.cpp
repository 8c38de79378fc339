/* photic-vdb FILE [GRID]: turns a grid into the records of records.h. It is a program of its own because OpenVDB is
 * slow to load, and because a damaged file makes OpenVDB allocate without bound, which only a process can limit. */
#include <sys/resource.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <stdexcept>

#include <openvdb/io/Stream.h>
#include <openvdb/openvdb.h>
#include <tbb/global_control.h>

#include "records.h"

namespace {

template <typename Record> void send(const Record &record) {
    if (std::fwrite(&record, sizeof record, 1, stdout) != 1) std::_Exit(1);
}

/* No valid file unpacks to more than this. */
void limit_resources(std::uintmax_t file_size) {
    const rlim_t bytes = (rlim_t{256} << 20) + 128 * file_size, seconds = 10 + (file_size >> 20);
    const rlimit memory = {bytes, bytes}, time = {seconds, seconds}, no_core = {0, 0};
    setrlimit(RLIMIT_DATA, &memory);
    setrlimit(RLIMIT_CPU, &time);
    setrlimit(RLIMIT_CORE, &no_core);
}

/* Unlike io::File, a stream of our own can be made to throw where the bytes run out. */
openvdb::GridPtrVecPtr read_grids(const char *path) {
    std::error_code cause;
    const std::uintmax_t size = std::filesystem::file_size(path, cause);
    std::ifstream file;
    if (!cause) file.open(path, std::ios::binary);
    if (!file.is_open()) throw std::runtime_error(cause ? cause.message() : "it cannot be opened");
    limit_resources(size);
    file.exceptions(std::ios::failbit | std::ios::badbit);
    try {
        return openvdb::io::Stream(file, false).getGrids();
    } catch (const std::ios::failure &) {
        throw std::runtime_error("the file ends too soon: it is truncated or damaged");
    } catch (const openvdb::Exception &reason) {
        throw std::runtime_error(std::string("OpenVDB cannot read it: ") + reason.what());
    } catch (const std::bad_alloc &) {
        throw std::runtime_error("the file is damaged: it calls for more memory than its size can explain");
    }
}

openvdb::GridBase::Ptr choose_grid(const openvdb::GridPtrVec &grids, const char *name) {
    const std::string wanted = name ? name : "density";
    std::string known;
    for (const auto &grid : grids) {
        if (grid->getName() == wanted || (!name && grids.size() == 1)) return grid;
        known += (known.empty() ? "" : ", ") + grid->getName();
    }
    throw std::runtime_error("no grid is called \"" + wanted + "\"; there are: " + (grids.empty() ? "none" : known));
}

VdbHeader describe(const openvdb::GridBase &grid) {
    VdbHeader header = {};
    const openvdb::CoordBBox box = grid.evalActiveVoxelBoundingBox();
    const openvdb::Mat4d matrix = grid.transform().baseMap()->getAffineMap()->getMat4();
    for (int axis = 0; axis < 3; axis++) {
        header.min[axis] = box.empty() ? 0 : box.min()[axis];
        header.max[axis] = box.empty() ? 0 : box.max()[axis];
        for (int column = 0; column < 4; column++) header.index_to_world[axis][column] = matrix[column][axis];
    }
    header.block_count = grid.baseTree().leafCount() + grid.baseTree().activeTileCount();
    return header;
}

template <typename Grid> bool send_grid(const openvdb::GridBase::Ptr &base) {
    const typename Grid::Ptr grid = openvdb::gridPtrCast<Grid>(base);
    if (!grid) return false;
    send(describe(*grid));
    for (auto leaf = grid->tree().cbeginLeaf(); leaf; ++leaf) {
        VdbBlock block = {{leaf->origin().x(), leaf->origin().y(), leaf->origin().z()}, VDB_LEAF_SIDE, {}};
        for (auto voxel = leaf->cbeginValueOn(); voxel; ++voxel) {
            const openvdb::Coord at = leaf->offsetToLocalCoord(voxel.pos());
            block.cells[(at.z() * VDB_LEAF_SIDE + at.y()) * VDB_LEAF_SIDE + at.x()] = static_cast<float>(*voxel);
        }
        send(block);
    }
    auto tile = grid->tree().cbeginValueOn();
    for (tile.setMaxDepth(tile.getLeafDepth() - 1); tile; ++tile) {
        const openvdb::CoordBBox box = tile.getBoundingBox();
        VdbBlock block = {{box.min().x(), box.min().y(), box.min().z()}, box.dim().x(), {}};
        std::fill_n(block.cells, VDB_LEAF_CELLS, static_cast<float>(*tile));
        send(block);
    }
    return true;
}

void convert(const char *path, const char *name) {
    openvdb::initialize();
    const openvdb::GridBase::Ptr grid = choose_grid(*read_grids(path), name);
    const std::string subject = "the grid \"" + grid->getName() + "\" ";
    if (grid->getGridClass() == openvdb::GRID_LEVEL_SET)
        throw std::runtime_error(subject + "is a level set, which holds distances and not densities");
    if (!grid->transform().isLinear()) throw std::runtime_error(subject + "has a frustum transform; resample it");
    if (!send_grid<openvdb::FloatGrid>(grid) && !send_grid<openvdb::DoubleGrid>(grid))
        throw std::runtime_error(subject + "holds values of type " + grid->valueType() + ", not densities");
}

} // namespace

int main(int argc, char **argv) {
    if (argc < 2) return 2;
    try {
        /* The stacks of more threads would count against the memory limit. */
        const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, 1);
        convert(argv[1], argv[2]);
    } catch (const std::exception &cause) {
        VdbHeader header = {};
        (void)std::snprintf(header.refusal, sizeof header.refusal, "%s", cause.what());
        send(header);
    }
    return 0;
}
