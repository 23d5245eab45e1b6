// A Vite app: npm install vite mathlive ./inkmath-0.1.0.tgz, then npx vite.
import "inkmath";
import "mathlive";
import "mathlive/fonts.css";

const field = document.querySelector("math-field");
const inkMath = document.querySelector("ink-math");

inkMath.addEventListener("input", () => field.setValue(inkMath.value));
