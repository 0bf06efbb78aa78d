#include "common/gpu/block_pool.hpp"
#include "tests/support/engine_rig.hpp"

namespace depthwall::test {
namespace {

using GpuPools = OnBackend;

TEST_P(GpuPools, BlocksKeepTheirBytesAndJoinUpWhenGivenBack) {
  const auto pool = std::make_shared<BlockPool>(backend(), Placement::kDevice, 4096, 4096);
  std::vector<Block> blocks;
  for (u8 fill = 0; fill < 4; ++fill) blocks.emplace_back(pool->take(1000)).write(Bytes(1000, fill).data());
  EXPECT_FALSE(pool->take(1));
  pool->shorten(blocks[1], 10);
  blocks[2] = {};
  pool->take(1792).write(Bytes(1792, 9).data());
  for (const u8 kept : {0, 1, 3}) {
    Bytes bytes(blocks[kept].size);
    blocks[kept].read(bytes.data());
    EXPECT_THAT(bytes, testing::Each(kept));
  }
  blocks.clear();
  EXPECT_TRUE(pool->take(4096));
}

TEST_P(GpuPools, OneGrowsAsFarAsItMay) {
  const auto pool = std::make_shared<BlockPool>(backend(), Placement::kPinned, 1024, 4096);
  const std::array blocks{pool->take(1024), pool->take(2048), pool->take(1024)};
  EXPECT_THAT(blocks, testing::Each(testing::IsTrue()));
  EXPECT_FALSE(pool->take(1));
}

DW_TEST_ON(GpuPools, "cpu", "gpu");

}  // namespace
}  // namespace depthwall::test
