/** HIP and OpenCL in the page. Starting clang is slow, so each test that does goes through much. */
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Page, Route } from "@playwright/test";
import { serve } from "../../scripts/lib/server.ts";
import { dist, expect, type PlaygroundPage, test } from "./fixtures.ts";

const PIECES = "**/clang/*.bin";
const CLANG_STARTS = { timeout: 150_000 };

const HIP = `#include <hip/hip_runtime.h>
#include <vector>

template <class T> __device__ T wave_sum(T value) {
  for (int step = warpSize / 2; step > 0; step /= 2) value += __shfl_down(value, step);
  return value;
}

template <int WAVES> __global__ void total(const int* in, int* out) {
  __shared__ int partial[WAVES];
  int sum = wave_sum(in[threadIdx.x] * 3);
  if (threadIdx.x % warpSize == 0) partial[threadIdx.x / warpSize] = sum;
  __syncthreads();
  if (threadIdx.x > 0) return;
  *out = partial[0] + partial[1];
  printf("total %d\\n", *out);
  assert(*out >= 0);
}

int main() {
  std::vector<int> numbers(128);
  int* buffer;
  hipMalloc(&buffer, numbers.size() * sizeof(int));
  total<2><<<1, 128>>>(buffer, buffer);
}`;

const OPENCL = `kernel void lengths(global const int* in, global int* out) {
  int sum = 0;
  for (int i = 0; i < 128; i++) sum += convert_int_rte(hypot((float)in[i], 4.0f));
  if (get_global_id(0) == 0) printf("%s %d\\n", "sums", *out = sum);
}`;

const NUMBERS = Array.from({ length: 128 }, (_, at) => (at * 37) % 101);
const sumOf = (term: (number: number) => number) => NUMBERS.reduce((sum, number) => sum + term(number), 0);

const loadButton = (page: Page) => page.getByRole("button", { name: /^Load clang \(2\d MB\)$/ });
const problems = (page: Page) => page.getByRole("log", { name: "Problems" });

async function run(playground: PlaygroundPage, data = NUMBERS) {
  const args = [data, [0]].map((data) => ({ type: "i32", data }));
  await playground.openFile("launch.json", JSON.stringify({ groups: [1, 1, 1], block: [128, 1, 1], args }));
  await playground.button("Run").click();
  return playground.region("Run").getByRole("status");
}

async function expectBothToRun(playground: PlaygroundPage, factor: number): Promise<void> {
  await expect(await playground.show("Assembly")).toContainText("ds_bpermute_b32", CLANG_STARTS);
  await expect(await run(playground)).toContainText(`total ${sumOf((number) => factor * number)}\n`);
  await playground.paste(OPENCL);
  await expect(await playground.show("Assembly")).toContainText("lengths", CLANG_STARTS);
  await expect(await run(playground)).toContainText(`sums ${sumOf((number) => Math.round(Math.hypot(number, 4)))}\n`);
}

test("an example opens on its source and links it to the code, without clang", async ({ playground, page }) => {
  const asked: string[] = [];
  page.on("request", (request) => request.url().includes("/clang/") && asked.push(request.url()));
  await playground.openExample("saxpy.hip");
  await expect(page.getByRole("heading", { name: "HIP" })).toBeVisible();
  await expect(playground.editor.locator(".t-keyword").filter({ hasText: "__global__" })).toBeVisible();
  await expect(page.getByTitle(/^\d+ instructions, with up to \d VGPRs in use$/).first()).toBeVisible();

  await playground.editor.getByText("if", { exact: true }).click();
  await page.mouse.move(0, 0);
  await expect(playground.status).toContainText("kernel.hip:4");
  const assembly = playground.region("Assembly");
  await expect(assembly.locator(".lit").filter({ hasText: "global_store_dword" })).toBeVisible();
  await assembly
    .getByText(/s_mul_i32|v_mad_u/)
    .first()
    .click();
  await expect(playground.editor.locator(".lit")).toContainText("blockIdx.x * blockDim.x");
  await expect((await playground.show("LLVM IR")).locator(".lit").first()).toContainText(/mul|add/);

  // The address now holds the text, and no longer the example's name.
  await playground.setBudget("VGPR cap", 1);
  await expect(problems(page)).toContainText(/^\s*Error at [2-4]:/);
  await playground.setBudget("VGPR cap", 9);
  await expect(page).not.toHaveURL(/example/);
  await page.reload();
  await playground.button("Edit this IR").click();
  await expect(playground.editor).toContainText("amdgpu_kernel");
  await expect(page.getByRole("tab", { name: "LLVM IR" })).toBeHidden();
  expect(await playground.options()).toEqual({ maxVgprs: 9 });
  expect(asked).toEqual([]);
});

test("a download that fails, stalls or is cancelled says so, and loses no text", async ({ playground, page }) => {
  await page.clock.install();
  await playground.open();
  await playground.paste(HIP);
  await expect(playground.status).toContainText("waits for clang");
  const alert = page.getByRole("group", { name: "clang" }).getByRole("alert");
  const failures: [(route: Route) => unknown, string][] = [
    [(route) => route.abort(), "the server is out of reach"],
    [(route) => route.fulfill({ status: 503 }), "the server answered 503"],
    [(route) => route.fulfill({ body: "<html>Sign in</html>" }), "the server sent something else"],
  ];
  for (const [answer, message] of failures) {
    await page.context().route(PIECES, answer);
    await loadButton(page).click();
    await expect(alert).toContainText(message);
  }
  await page.context().route(PIECES, () => {});
  await loadButton(page).click();
  await expect(page.getByRole("progressbar", { name: "Loading clang" })).toBeVisible();
  await playground.button("Cancel clang").click();
  await loadButton(page).click();
  await page.clock.fastForward(21_000);
  await expect(alert).toContainText("nothing came for 20 seconds");
  await page.reload();
  await expect(playground.editor).toContainText("wave_sum");
  await expect(loadButton(page)).toBeVisible();
});

test("clang's files fit Netlify's limit, and the service worker fetches none of them", () => {
  const folder = join(dist, "widget/v1/clang");
  const sizes = readdirSync(folder).map((name) => statSync(join(folder, name)).size);
  expect(sizes.length).toBeGreaterThan(3);
  expect(Math.max(...sizes)).toBeLessThan(10e6);
  expect(readFileSync(join(dist, "service-worker.js"), "utf8").split("\n")[0]).not.toMatch(/clang/);
});

test.describe(() => {
  test.use({ serviceWorkers: "allow" });
  test.setTimeout(600_000);

  test("HIP and OpenCL compile and run, also on a second visit offline", async ({ playground, page }) => {
    const { url, server } = await serve(dist, 0);
    try {
      await playground.open(url);
      await playground.paste(HIP);
      await loadButton(page).click();
      await expectBothToRun(playground, 3);

      await playground.paste(HIP.replace("* 3", "* FACTOR"));
      await expect(problems(page)).toContainText("Error at 11:40 use of undeclared identifier 'FACTOR'", CLANG_STARTS);
      await expect(playground.editor.locator(".fault")).toHaveText("FACTOR");
      await playground.paste(`${HIP}\n#include <rocblas.h>`);
      await expect(problems(page)).toContainText("Error at 26:10 'rocblas.h' file not found");
      await playground.paste(`template <int N> struct A : A<N + 1> {};\nA<0> a;\n__global__ void k() {}`);
      await expect(playground.status).toContainText(/clang crashed.*Your text is safe/);
      await expect(playground.editor).toContainText("A<N + 1>");
      await playground.paste(HIP.replace("* 3", "* 5"));
      await expect(await run(playground, NUMBERS.with(0, -1e6))).toContainText(
        "kernel.hip:17: assertion *out >= 0 failed",
      );
      await expect.poll(() => page.evaluate(() => !!navigator.serviceWorker.controller)).toBe(true);
    } finally {
      server.close();
      server.closeAllConnections();
    }
    await page.reload();
    await expectBothToRun(playground, 5);
  });
});
