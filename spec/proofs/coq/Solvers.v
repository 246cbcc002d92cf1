(** The gap, the closed form and the QP, for any rows whose weights are not negative. By [reduction] and
    [rows_are_weighted], the objective of every trainable loss is such a [J]. *)
From SU Require Export Objective.

(** Clause 6.1. It holds against every [u], and so against the minimum. *)
Theorem gap_bounds_the_excess dim e conjugate domain slope sloped v lambda w u :
  conjugates e conjugate domain slope -> weighted (map fst sloped) -> 0 < lambda ->
  (forall r, In r sloped -> domain (snd r)) ->
  J dim e (map fst sloped) v lambda w - J dim e (map fst sloped) v lambda u
  <= gap dim e conjugate sloped v lambda w.
Proof.
  intros [Below _] Weighted Lambda Domain; unfold J, gap, residual; rewrite !sum_map; cbv zeta.
  pose proof (dot_sum dim sloped (fun r => fst (fst r) * snd r) (fun r => snd (fst r))) as Pull.
  set (pull := fun j => sum sloped _) in Pull; fold pull.
  set (columns := dot dim (fun j => lambda * w j - _ + _) _ / _).
  (* In each column, a square is completed. *)
  assert (Columns : lambda / 2 * (dot dim w w - dot dim u u) - (dot dim v w - dot dim v u) / 2
                    + dot dim pull w - dot dim pull u <= columns).
  { change columns with (dot dim (fun j => lambda * w j - v j / 2 + pull j)
                                 (fun j => lambda * w j - v j / 2 + pull j) / (2 * lambda)).
    clear - Lambda; clearbody pull; apply Rmult_le_reg_r with (2 * lambda); [lra |].
    unfold Rdiv at 3; rewrite (Rmult_assoc _ (/ _)), Rinv_l by lra.
    unfold dot; induction (seq 0 dim) as [| j]; simpl; [lra |].
    pose proof (pow2_ge_0 (lambda * u j - v j / 2 + pull j)); lra. }
  rewrite !Pull in Columns; clearbody columns; clear Pull pull.
  (* In each row, e lies above the line of the given slope. *)
  assert (Rows : 0 <= sum sloped (fun r => let z := dot dim u (snd (fst r)) in
                                           fst (fst r) * (e z + conjugate (snd r) - snd r * z))).
  { apply sum_nonneg; intros r I; apply Rmult_le_pos; [now apply Weighted, in_map |].
    specialize (Below _ (dot dim u (snd (fst r))) (Domain r I)); lra. }
  assert (Split : forall w : vector,
    sum sloped (fun r => fst (fst r) * (e (dot dim w (snd (fst r))) + conjugate (snd r) - snd r * dot dim w (snd (fst r))))
    = sum sloped (fun r => fst (fst r) * e (dot dim w (snd (fst r)))) + sum sloped (fun r => fst (fst r) * conjugate (snd r))
      - sum sloped (fun r => fst (fst r) * snd r * dot dim w (snd (fst r))))
    by (clear; intros; induction sloped; simpl; lra).
  cbv zeta in Rows; rewrite Split in *; unfold row, vector in *; lra.
Qed.

(** Clause 6.1: where the gradient vanishes, the gap at the weights' own slopes is 0. *)
Theorem stationary_weights_minimise dim e conjugate domain slope rows v lambda w :
  conjugates e conjugate domain slope -> weighted rows -> 0 < lambda ->
  (forall j, (j < dim)%nat -> residual (own_slopes dim slope rows w) v lambda w j = 0) ->
  gap dim e conjugate (own_slopes dim slope rows w) v lambda w = 0 /\ minimises (J dim e rows v lambda) w.
Proof.
  intros Conjugates Weighted Lambda Stationary; pose proof (proj2 Conjugates) as Touches.
  assert (Zero : gap dim e conjugate (own_slopes dim slope rows w) v lambda w = 0).
  { unfold gap; rewrite sum_zero; [unfold dot; rewrite sum_zero; [lra |] |].
    - intros j I%in_seq; rewrite Stationary by lia; ring.
    - intros ? (r & <- & _)%in_map_iff; simpl; rewrite <- (proj2 (Touches _)); ring. }
  split; [easy | intros u].
  pose proof (gap_bounds_the_excess dim _ _ _ _ (own_slopes dim slope rows w) v lambda w u Conjugates) as H.
  rewrite Zero in H; unfold own_slopes in H; rewrite map_map, map_id in H.
  apply Rminus_le, H; try easy. intros ? (r & <- & _)%in_map_iff; apply Touches.
Qed.

Section Squared.
  Context (dim : nat) (rows : list row) (lambda : R) (Weighted : weighted rows) (Lambda : 0 < lambda).

  (** The left side of clause 5.3. *)
  Definition system (w : vector) : vector :=
    fun j => sum rows (fun r => fst r * dot dim w (snd r) * snd r j) + 2 * lambda * w j.

  (** Clause 5.3. *)
  Theorem closed_form_minimises v w :
    (forall j, (j < dim)%nat -> system w j = v j) -> minimises (J dim squared_even rows v lambda) w.
  Proof.
    intros Solves; eapply stationary_weights_minimise; try apply squared_parts; try easy.
    intros j I; unfold residual, own_slopes; rewrite sum_map.
    rewrite (sum_scale (1 / 2) (fun r => fst r * dot dim w (snd r) * snd r j));
      [rewrite <- (Solves j I); unfold system, row, vector; lra | intros; unfold squared_slope; simpl; lra].
  Qed.

  Lemma system_linear w t u j : system (fun i => 1 * w i + t * u i) j = system w j + t * system u j.
  Proof.
    unfold system; clear; induction rows; simpl; [ring |].
    rewrite (dot_linear 1 w t u) by easy; lra.
  Qed.

  Lemma system_definite w : 2 * lambda * dot dim w w <= dot dim (system w) w.
  Proof.
    rewrite (dot_linear 1 (fun j => sum rows (fun r => fst r * dot dim w (snd r) * snd r j)) (2 * lambda) w _ (system w))
      by (intros; unfold system; ring).
    rewrite (dot_sum dim rows (fun r => fst r * dot dim w (snd r)) snd); set (total := sum rows _).
    enough (0 <= total) by lra. apply sum_nonneg; intros r I%Weighted.
    rewrite Rmult_assoc; apply Rmult_le_pos; [easy | apply Rle_0_sqr].
  Qed.

  (** Clause 5.3: the system has a solution. *)
  Theorem closed_form_exists v : exists w, forall j, (j < dim)%nat -> system w j = v j.
  Proof.
    (* Gaussian elimination: the first k equations can be met with the first k unknowns. *)
    enough (H : forall k, (k <= dim)%nat -> forall v : vector, exists w : vector,
               (forall j, (k <= j)%nat -> w j = 0) /\ forall j, (j < k)%nat -> system w j = v j)
      by (destruct (H dim (le_n _) v) as (w & _ & ?); eauto).
    clear v; induction k as [| k IH]; intros K v; [exists (fun _ => 0); split; [easy | lia] |].
    set (unit j := if Nat.eqb j k then 1 else 0).
    destruct (IH ltac:(lia) v) as (w & W0 & W), (IH ltac:(lia) (system unit)) as (y & Y0 & Y).
    set (u j := 1 * unit j + -1 * y j).
    assert (Before : forall j, (j < k)%nat -> system u j = 0)
      by (intros; unfold u; rewrite system_linear, Y by easy; ring).
    assert (After : forall j, (k < j)%nat -> u j = 0)
      by (intros; unfold u, unit; rewrite Y0 by lia; destruct (Nat.eqb_spec j k); [lia | ring]).
    assert (At : u k = 1) by (unfold u, unit; rewrite Y0, Nat.eqb_refl by lia; ring).
    assert (Pivot : system u k <> 0).
    { intros Zero; pose proof (system_definite u) as H; pose proof (entry_le_dot dim u k K).
      unfold dot at 2 in H; rewrite sum_zero in H; [rewrite At in *; nra |].
      intros j _; destruct (lt_eq_lt_dec j k) as [[| ->] |]; [rewrite Before | rewrite Zero | rewrite (After j)]; auto; ring. }
    exists (fun j => 1 * w j + (v k - system w k) / system u k * u j); split; intros j Index.
    - rewrite W0, (After j) by lia; ring.
    - rewrite system_linear; destruct (Nat.eq_dec j k) as [-> |]; [now field |].
      rewrite (Before j), (W j) by lia; ring.
  Qed.
End Squared.

Section DoubleHinge.
  Context (dim : nat) (rows : list row) (v : vector) (lambda : R) (Weighted : weighted rows).
  Let g := J dim double_hinge_even rows v lambda.

  (** The program of clause 5.4, with a slack in [t] for each row. *)
  Definition feasible (w : vector) (t : list R) :=
    Forall2 (fun (r : row) t => 1 <= t /\ dot dim w (snd r) <= t /\ - dot dim w (snd r) <= t) rows t.
  Definition cost (w : vector) (t : list R) :=
    lambda / 2 * dot dim w w - dot dim v w / 2 + sum (combine rows t) (fun r => fst (fst r) * snd r / 2).
  Definition optimal w t := feasible w t /\ forall w' t', feasible w' t' -> cost w t <= cost w' t'.

  Lemma cost_above w t : feasible w t -> g w <= cost w t.
  Proof.
    unfold feasible, g, J, cost; intros Feasible; clear g; revert Weighted.
    induction Feasible as [| r t rest ts Bounds _ IH]; intros W; simpl; [lra |].
    specialize (IH (fun r I => W r (or_intror I))); specialize (W r (or_introl eq_refl)).
    assert (double_hinge_even (dot dim w (snd r)) <= t / 2) by (unfold double_hinge_even; by_cases; lra). nra.
  Qed.

  Lemma cost_attained w : exists t, feasible w t /\ cost w t = g w.
  Proof.
    exists (map (fun r : row => Rmax 1 (Rabs (dot dim w (snd r)))) rows).
    unfold feasible, g, J, cost, double_hinge_even; clear.
    split; induction rows; simpl; try lra; constructor; [by_cases; lra | easy].
  Qed.

  (** Clause 5.4: the program and the objective have the same minimisers, and the same least value. *)
  Theorem qp_has_the_minimiser w : minimises g w <-> exists t, optimal w t.
  Proof.
    destruct (cost_attained w) as (t & Feasible & Equal); split.
    - intros Least; exists t; split; [easy |]. intros w' t' ?%cost_above; specialize (Least w'); lra.
    - intros (t' & ?%cost_above & Least) u; destruct (cost_attained u) as (? & ?%Least & ?); lra.
  Qed.

  (** Clause 5.4. *)
  Theorem qp_has_the_minimum w t : optimal w t -> cost w t = g w.
  Proof. intros [?%cost_above Least]; destruct (cost_attained w) as (? & ?%Least & ?); lra. Qed.
End DoubleHinge.
